import { decodeEscapes, decodeHex, decodeUtf8, encodeHex, encodeUtf8 } from '../../types/bytes.js';
import { BYTEA } from '../../types/data-type.js';
import { invalidArgument, invalidText, quoted } from '../../types/failures.js';
import { overload, type ScalarFunction } from '../definition.js';
import { md5 } from './md5.js';
import { withinTextLimit } from './text-limit.js';

interface Encoding {
  encode(bytea: string): string;
  decode(text: string): string;
}

function decodeBase64(text: string): string {
  try {
    return atob(text);
  } catch {
    throw invalidText(text, BYTEA, 'expected base64');
  }
}

function escapeByte(byte: string): string {
  return byte === '\\' ? '\\\\' : `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
}

const ENCODINGS = new Map<string, Encoding>([
  ['hex', { encode: encodeHex, decode: decodeHex }],
  ['base64', { encode: (bytea) => btoa(bytea).replace(/.{75}[^=]/g, '$&\n'), decode: decodeBase64 }],
  ['escape', { encode: (bytea) => bytea.replace(/[\0\\\x80-\xff]/g, escapeByte), decode: decodeEscapes }],
]);

function encodingNamed(name: string): Encoding {
  const encoding = ENCODINGS.get(name.toLowerCase());
  if (encoding === undefined)
    throw invalidArgument(`the encoding ${quoted(name)} is none of ${[...ENCODINGS.keys()].join(', ')}`);
  return encoding;
}

function inUtf8(convert: (value: string) => string): (value: string, characterSet: string) => string {
  return (value, characterSet) => {
    if (!/^utf-?8$/i.test(characterSet))
      throw invalidArgument(`the character set ${quoted(characterSet)} is not supported; UTF8 is`);
    return convert(value);
  };
}

function byteAt(bytea: string, index: number): number {
  if (index < 0 || index >= bytea.length) throw invalidArgument(`there is no byte ${index} in ${bytea.length} bytes`);
  return bytea.charCodeAt(index);
}

export const BINARY_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'encode',
    description: 'The bytes as `hex`, `base64` or `escape` text.',
    example: ["encode('abc', 'base64')", 'YWJj'],
    mayFail: true,
    overloads: [
      overload(['bytea', 'text'], 'text', (bytea, name) => withinTextLimit(encodingNamed(name).encode(bytea))),
    ],
  },
  {
    name: 'decode',
    description: 'The bytes of such a text.',
    example: ["decode('YWJj', 'base64')", '\\x616263'],
    mayFail: true,
    overloads: [overload(['text', 'text'], 'bytea', (text, name) => encodingNamed(name).decode(text))],
  },
  {
    name: 'convert_to',
    description: 'The bytes of a text in UTF8.',
    example: ["convert_to('é', 'UTF8')", '\\xc3a9'],
    mayFail: true,
    overloads: [overload(['text', 'text'], 'bytea', inUtf8(encodeUtf8))],
  },
  {
    name: 'convert_from',
    description: 'The text of bytes in UTF8.',
    example: ["convert_from('\\xc3a9', 'UTF8')", 'é'],
    mayFail: true,
    overloads: [overload(['bytea', 'text'], 'text', inUtf8(decodeUtf8))],
  },
  {
    name: 'get_byte',
    description: 'One byte, counted from 0.',
    example: ["get_byte('abc', 1)", '98'],
    mayFail: true,
    overloads: [overload(['bytea', 'integer'], 'integer', byteAt)],
  },
  {
    name: 'md5',
    description: 'The MD5 digest in hexadecimal.',
    example: ["md5('abc')", '900150983cd24fb0d6963f7d28e17f72'],
    overloads: [
      overload(['text'], 'text', (text) => encodeHex(md5(encodeUtf8(text)))),
      overload(['bytea'], 'text', (bytea) => encodeHex(md5(bytea))),
    ],
  },
  {
    name: 'gen_random_uuid',
    description: 'A new random UUID on each call.',
    example: ['length(gen_random_uuid())', '36'],
    volatility: 'volatile',
    overloads: [overload([], 'text', () => crypto.randomUUID())],
  },
];
