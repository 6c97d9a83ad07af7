import { Buffer } from 'node:buffer';
import { deflateRawSync } from 'node:zlib';
import { PbfWriter } from 'pbf';

const KINDS =
  'boolean byte short int long float double string binary timestamp list map struct union decimal date varchar char instant'.split(
    ' ',
  );
const [PRESENT, DATA, LENGTH, DICTIONARY_DATA, SECONDARY] = [0, 1, 2, 3, 5];
const BLOCK_BYTES = 100;

/** Fields by number. An array repeats the field, and an object is a message. */
function message(fields) {
  const writer = new PbfWriter();
  for (const [tag, values] of Object.entries(fields)) {
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.writeVarintField(+tag, value);
      else if (typeof value === 'string') writer.writeStringField(+tag, value);
      else if (value !== undefined) writer.writeBytesField(+tag, message(value));
    }
  }
  return writer.finish();
}

const zigzag = (value) => (value < 0 ? -2n * BigInt(value) - 1n : 2n * BigInt(value));
const varint = (value) => (value < 128n ? [Number(value)] : [Number(value & 127n) | 128, ...varint(value >> 7n)]);
const chunks = (values, size) =>
  Array.from({ length: Math.ceil(values.length / size) }, (_, i) => values.slice(size * i, size * (i + 1)));
const packBits = (bits) => chunks([...bits], 8).map((byte) => parseInt(byte.join('').padEnd(8, '0'), 2));
const byteRuns = (bytes) => chunks(bytes, 128).flatMap((run) => [256 - run.length, ...run]);
const booleanRuns = (flags) => byteRuns(packBits(flags.map(Number)));

/** Literal runs in version 1, and direct runs in version 2. */
function integerRuns(values, version, isSigned) {
  const stored = values.map((value) => (isSigned ? zigzag(value) : BigInt(value)));
  if (version === 1) return chunks(stored, 128).flatMap((run) => [256 - run.length, ...run.flatMap(varint)]);
  return chunks(stored, 512).flatMap((run) => {
    const needed = Math.max(...run.map((value) => value.toString(2).length));
    const widths = [...Array(24).keys()].map((code) => code + 1).concat(26, 28, 30, 32, 40, 48, 56, 64);
    const code = widths.findIndex((width) => width >= needed);
    const bits = run.map((value) => value.toString(2).padStart(widths[code], '0')).join('');
    return [0x40 | (code << 1) | ((run.length - 1) >> 8), (run.length - 1) & 255, ...packBits(bits)];
  });
}

/** The streams of a column's values, and the values of each child. */
function encode({ kind, dictionary, children = [] }, values, version) {
  const [signed, unsigned] = [true, false].map((isSigned) => (all) => integerRuns(all, version, isSigned));
  const strings = (all, stream) => ({
    [stream]: all.flatMap((text) => [...Buffer.from(text)]),
    [LENGTH]: unsigned(all.map((text) => Buffer.byteLength(text))),
  });
  const pairs = (first, second) => ({
    [DATA]: first(values.map(([a]) => a)),
    [SECONDARY]: second(values.map(([, b]) => b)),
  });
  const parts = (rows) => children.map((_, i) => rows.map((row) => row[i]));
  const lengths = () => ({ [LENGTH]: unsigned(values.map(({ length }) => length)) });
  if (dictionary) {
    const entries = [...new Set(values)].sort();
    const streams = {
      ...strings(entries, DICTIONARY_DATA),
      [DATA]: unsigned(values.map((text) => entries.indexOf(text))),
    };
    return [streams, [], entries.length];
  }
  switch (kind) {
    case 'boolean':
      return [{ [DATA]: booleanRuns(values) }];
    case 'byte':
      return [{ [DATA]: byteRuns(values) }];
    case 'double':
      return [{ [DATA]: new Uint8Array(Float64Array.from(values).buffer) }];
    case 'string':
    case 'char':
    case 'binary':
      return [strings(values, DATA)];
    case 'decimal':
      return [pairs((digits) => digits.map(zigzag).flatMap(varint), signed)];
    case 'timestamp':
    case 'instant':
      return [pairs(signed, (nanoseconds) => unsigned(nanoseconds.map((count) => 8 * count)))];
    case 'struct':
      return [{}, parts(values)];
    case 'list':
      return [lengths(), [values.flat()]];
    case 'map':
      return [lengths(), parts(values.flat())];
    case 'union':
      return [
        { [DATA]: byteRuns(values.map(([tag]) => tag)) },
        children.map((_, i) => values.filter(([tag]) => tag === i).map(([, value]) => value)),
      ];
    default:
      return [{ [DATA]: signed(values) }];
  }
}

function flatten(column, nodes = []) {
  const node = { 1: KINDS.indexOf(column.kind), 5: column.precision, 6: column.scale };
  nodes.push(node);
  node[2] = column.children?.map((child) => [nodes.length, flatten(child, nodes)][0]);
  if (column.kind === 'struct') node[3] = column.children.map(({ name }) => name);
  return nodes;
}

function addColumn(stripe, column, values, version) {
  const present = values.filter((value) => value !== null);
  const [streams, children = [], dictionarySize] = encode(column, present, version);
  if (present.length < values.length) streams[PRESENT] = booleanRuns(values.map((value) => value !== null));
  const id = stripe.encodings.push({ 1: 2 * (version - 1) + (column.dictionary ? 1 : 0), 2: dictionarySize }) - 1;
  const bounds =
    column.kind === 'int'
      ? { 1: Number(zigzag(Math.min(0, ...present))), 2: Number(zigzag(Math.max(0, ...present))) }
      : undefined;
  stripe.statistics.push({ 1: present.length, 2: bounds });
  for (const [kind, bytes] of Object.entries(streams)) stripe.streams.push({ kind: +kind, id, bytes });
  children.forEach((childValues, i) => addColumn(stripe, column.children[i], childValues, version));
}

function deflated(bytes) {
  const blocks = chunks(Buffer.from(bytes), BLOCK_BYTES).flatMap((block) => {
    const packed = deflateRawSync(block);
    const [body, isOriginal] = packed.length < block.length ? [packed, 0] : [block, 1];
    return [Uint8Array.of(2 * body.length + isOriginal, 0, 0), body];
  });
  return Buffer.concat(blocks);
}

/**
 * A small ORC file with a stripe for each array of rows. A decimal is `[digits, scale]`, a timestamp
 * `[seconds since 2015, nanoseconds]`, a union `[tag, value]`, and a map an array of pairs.
 */
export function writeOrc(columns, stripesOfRows, { version = 2, compression = 0, timeZone, calendar = 2 } = {}) {
  const root = { kind: 'struct', children: columns };
  const pack = compression === 0 ? Buffer.from : deflated;
  const parts = [Buffer.from('ORC')];
  const size = (buffers) => buffers.reduce((sum, { length }) => sum + length, 0);
  const stripes = stripesOfRows.map((rows) => {
    const stripe = { encodings: [], statistics: [], streams: [] };
    addColumn(stripe, root, rows, version);
    const data = stripe.streams.map(({ bytes }) => pack(bytes));
    const streams = stripe.streams.map(({ kind, id }, i) => ({ 1: kind, 2: id, 3: data[i].length }));
    const footer = pack(message({ 1: streams, 2: stripe.encodings, 3: timeZone }));
    const information = { 1: size(parts), 3: size(data), 4: footer.length, 5: rows.length };
    parts.push(...data, footer);
    return { information, statistics: { 1: stripe.statistics } };
  });
  const metadata = pack(message({ 1: stripes.map(({ statistics }) => statistics) }));
  const footer = pack(
    message({
      3: stripes.map(({ information }) => information),
      4: flatten(root),
      6: size(stripesOfRows),
      11: calendar,
    }),
  );
  const postscript = message({ 1: footer.length, 2: compression, 3: BLOCK_BYTES, 5: metadata.length, 8000: 'ORC' });
  return Buffer.concat([...parts, metadata, footer, postscript, Uint8Array.of(postscript.length)]);
}
