import type { ByteRange, FileStore, StoredFile } from '../files/file-store.js';
import { mergeRanges } from './merge-ranges.js';
import { onS3, type S3Place, statusOf } from './s3-client.js';
import { S3Upload } from './s3-upload.js';

const NOT_FOUND = 404;
/** The SDK retries a request, but not a body that breaks off. */
const BODY_ATTEMPTS = 3;

function storedObject(name: string, size = 0, version = ''): StoredFile {
  return { name, path: name, size, version };
}

async function statObject(name: string, { sdk, client, object }: S3Place): Promise<StoredFile | undefined> {
  if (object.Key === '' || object.Key.endsWith('/')) return undefined;
  try {
    const { ContentLength, ETag } = await client.send(new sdk.HeadObjectCommand(object));
    // Some tools mark a folder with an empty object of its name.
    return ContentLength ? storedObject(name, ContentLength, ETag) : undefined;
  } catch (error) {
    if (statusOf(error) === NOT_FOUND) return undefined;
    throw error;
  }
}

async function listObjects(folder: string, depth: number, { sdk, client, object }: S3Place): Promise<StoredFile[]> {
  const request = { Bucket: object.Bucket, Prefix: object.Key, Delimiter: depth === 0 ? '/' : undefined };
  const files: StoredFile[] = [];
  for await (const { Contents = [] } of sdk.paginateListObjectsV2({ client }, request)) {
    for (const { Key = '', Size, ETag } of Contents) {
      const inside = Key.slice(object.Key.length);
      if (!Key.endsWith('/') && inside.split('/').length <= depth + 1)
        files.push(storedObject(folder + inside, Size, ETag));
    }
  }
  return files;
}

async function fetchRange(
  { sdk, client, object }: S3Place,
  version: string,
  { offset, length }: ByteRange,
): Promise<Uint8Array> {
  const request = { ...object, Range: `bytes=${offset}-${offset + length - 1}`, IfMatch: version || undefined };
  for (let attempt = 1; ; attempt++) {
    const { Body } = await client.send(new sdk.GetObjectCommand(request));
    const bytes = await Body?.transformToByteArray().catch(() => undefined);
    if (bytes?.length === length) return bytes;
    if (attempt === BODY_ATTEMPTS) throw new Error(`the server did not send the ${length} bytes at byte ${offset}`);
  }
}

async function readObject(
  { version }: StoredFile,
  ranges: readonly ByteRange[],
  place: S3Place,
): Promise<Uint8Array[]> {
  const merged = mergeRanges(ranges);
  const fetched = await Promise.all(merged.map((range) => fetchRange(place, version, range)));
  return ranges.map(({ offset, length }) => {
    if (length === 0) return new Uint8Array(0);
    const index = merged.findIndex((whole) => whole.offset <= offset && offset + length <= whole.offset + whole.length);
    const start = offset - merged[index].offset;
    return fetched[index].subarray(start, start + length);
  });
}

/** Objects on S3, or on a server that speaks its protocol, with the AWS SDK's usual configuration. */
export const s3Store: FileStore = {
  stat: (name) => onS3('read', name, (place) => statObject(name, place)),
  list: (name, depth = Infinity) => {
    const folder = name.endsWith('/') ? name : `${name}/`;
    return onS3('read', folder, (place) => listObjects(folder, depth, place));
  },
  read: (file, ranges) => onS3('read', file.path, (place) => readObject(file, ranges, place)),
  create: async (name) => new S3Upload(name),
  // An object is stored for good by the time its upload is answered.
  sync: async () => {},
  remove: (name) =>
    onS3(
      'write',
      name,
      async ({ sdk, client, object }) => void (await client.send(new sdk.DeleteObjectCommand(object))),
    ),
};
