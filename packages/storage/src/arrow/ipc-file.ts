const MAGIC = Buffer.from('ARROW1');

/** What an Arrow IPC file starts with. */
export const PADDED_MAGIC = Buffer.concat([MAGIC], 8);

/** A message starts with a word of all ones and the length of its metadata. With a length of 0, that ends a stream. */
export const END_MARK = Buffer.from(Int32Array.of(-1, 0).buffer);

/** What follows the stream in a file. */
export function fileEnd(footer: Uint8Array): Uint8Array[] {
  return [footer, new Uint8Array(Int32Array.of(footer.length).buffer), MAGIC];
}
