import type { CompletedPart } from '@aws-sdk/client-s3';
import type { NewFile } from '../files/file-store.js';
import { onS3, type S3Place } from './s3-client.js';

/** S3 takes 10,000 parts of at least 5 MB, so parts grow with their number. */
const FIRST_PART_BYTES = 2 ** 23;
const PARTS_A_DOUBLING = 1000;

/** A small object is put in one request, and a large one in parts. */
export class S3Upload implements NewFile {
  private readonly pending: Uint8Array[] = [];
  private pendingBytes = 0;
  private readonly parts: CompletedPart[] = [];
  private uploadId: string | undefined;

  constructor(private readonly name: string) {}

  async write(bytes: Uint8Array): Promise<void> {
    this.pending.push(new Uint8Array(bytes));
    this.pendingBytes += bytes.length;
    if (this.pendingBytes < FIRST_PART_BYTES * 2 ** Math.floor(this.parts.length / PARTS_A_DOUBLING)) return;
    await onS3('write', this.name, (place) => this.sendPart(place));
  }

  commit(): Promise<void> {
    return onS3('write', this.name, async (place) => {
      const { sdk, client, object } = place;
      if (this.uploadId === undefined) {
        const body = this.takePending();
        await client.send(new sdk.PutObjectCommand({ ...object, Body: body, ContentLength: body.length }));
        return;
      }
      if (this.pendingBytes > 0) await this.sendPart(place);
      const upload = { ...object, UploadId: this.uploadId, MultipartUpload: { Parts: this.parts } };
      await client.send(new sdk.CompleteMultipartUploadCommand(upload));
      this.uploadId = undefined;
    });
  }

  async abort(): Promise<void> {
    const { uploadId } = this;
    this.uploadId = undefined;
    if (uploadId === undefined) return;
    await onS3('write', this.name, ({ sdk, client, object }) =>
      client.send(new sdk.AbortMultipartUploadCommand({ ...object, UploadId: uploadId })),
    );
  }

  private takePending(): Buffer {
    this.pendingBytes = 0;
    return Buffer.concat(this.pending.splice(0));
  }

  private async sendPart({ sdk, client, object }: S3Place): Promise<void> {
    const checked = { ...object, ChecksumAlgorithm: 'CRC32' } as const;
    this.uploadId ??= (await client.send(new sdk.CreateMultipartUploadCommand(checked))).UploadId;
    const part = { ...checked, UploadId: this.uploadId, PartNumber: this.parts.length + 1, Body: this.takePending() };
    const { ETag, ChecksumCRC32 } = await client.send(new sdk.UploadPartCommand(part));
    this.parts.push({ PartNumber: part.PartNumber, ETag, ChecksumCRC32 });
  }
}
