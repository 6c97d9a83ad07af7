import { bufferOf } from '@planisphere/runtime';
import { PbfReader } from 'pbf';

const [VARINT, FIXED64, BYTES] = [0, 1, 2];

type Field = number | Uint8Array;

function readFields(bytes: Uint8Array): Map<number, Field[]> {
  const fields = new Map<number, Field[]>();
  const reader = new PbfReader(bytes);
  for (let tag = reader.nextField(); tag !== 0; tag = reader.nextField()) {
    const values = fields.get(tag) ?? [];
    fields.set(tag, values);
    if (reader.type === VARINT) values.push(reader.readVarint());
    else if (reader.type === FIXED64) values.push(reader.readDouble());
    else if (reader.type === BYTES) values.push(reader.readBytes());
  }
  if (reader.pos !== bytes.length) throw new Error('a metadata field runs past its message');
  return fields;
}

/** A Protocol Buffers message, read by field number. */
export class Message {
  private readonly fields: Map<number, Field[]>;

  constructor(bytes: Uint8Array) {
    this.fields = readFields(bytes);
  }

  /** An unsigned integer or a double. */
  number(tag: number): number | undefined {
    return this.fields.get(tag)?.findLast((value) => typeof value === 'number');
  }

  /** A signed integer, unless it is too large to be read exactly. */
  signed(tag: number): number | undefined {
    const zigzag = this.number(tag);
    if (zigzag === undefined || !Number.isSafeInteger(zigzag)) return undefined;
    return zigzag % 2 === 0 ? zigzag / 2 : (zigzag + 1) / -2;
  }

  /** Repeated integers, packed or not. */
  numbers(tag: number): number[] {
    return (this.fields.get(tag) ?? []).flatMap((value) => {
      if (typeof value === 'number') return value;
      const [reader, numbers] = [new PbfReader(value), new Array<number>()];
      while (reader.pos < value.length) numbers.push(reader.readVarint());
      return numbers;
    });
  }

  strings(tag: number): string[] {
    return this.byteFields(tag).map((bytes) => bufferOf(bytes).toString());
  }

  string(tag: number): string | undefined {
    return this.strings(tag).at(-1);
  }

  messages(tag: number): Message[] {
    return this.byteFields(tag).map((bytes) => new Message(bytes));
  }

  message(tag: number): Message | undefined {
    return this.messages(tag).at(-1);
  }

  private byteFields(tag: number): Uint8Array[] {
    return (this.fields.get(tag) ?? []).filter((value) => typeof value !== 'number');
  }
}
