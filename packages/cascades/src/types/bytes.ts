import { PlanisphereError } from '../errors.js';
import { BYTEA } from './data-type.js';
import { invalidText } from './failures.js';

export function byteaToBytes(bytea: string): Uint8Array {
  const bytes = new Uint8Array(bytea.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = bytea.charCodeAt(i);
  return bytes;
}

export function bytesToBytea(bytes: Uint8Array): string {
  return bytes.reduce((bytea, byte) => bytea + String.fromCharCode(byte), '');
}

export function encodeUtf8(text: string): string {
  return /[\u0080-\uffff]/.test(text) ? bytesToBytea(new TextEncoder().encode(text)) : text;
}

export function decodeUtf8(bytea: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(byteaToBytes(bytea));
  } catch (cause) {
    throw new PlanisphereError('INVALID_VALUE', 'the bytes are not valid UTF-8', { cause });
  }
}

export function encodeHex(bytea: string): string {
  return bytea.replace(/./gs, (byte) => byte.charCodeAt(0).toString(16).padStart(2, '0'));
}

export function decodeHex(text: string): string {
  const digits = text.replace(/\s+/g, '');
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits))
    throw invalidText(text, BYTEA, 'expected pairs of hex digits');
  return digits.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16)));
}

/** Reads text in which `\\` is a backslash and `\101` a byte in octal. */
export function decodeEscapes(text: string): string {
  return encodeUtf8(text).replace(/\\(\\|[0-3][0-7]{2})?/g, (_, escape: string | undefined) => {
    if (escape === undefined)
      throw invalidText(text, BYTEA, 'a backslash needs three octal digits or another backslash');
    return escape === '\\' ? escape : String.fromCharCode(parseInt(escape, 8));
  });
}

export function parseBytea(text: string): string {
  return text.startsWith('\\x') ? decodeHex(text.slice(2)) : decodeEscapes(text);
}
