const CONTROL_ESCAPES = new Map(Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' }));
const BACKSLASH_ESCAPE = /((?:\\[0-7]{1,3}|\\x[\da-fA-F]{1,2})+)|\\(u[\da-fA-F]{4}|U[\da-fA-F]{8})|\\(.)|''/gs;
const UNICODE_ESCAPE = /\\(?:([\da-f]{4}|\+[\da-f]{6})|\\)?/gi;

/** The value of the inside of an `E'...'` string, unless an escape stands for no character. */
export function decodeBackslashEscapes(text: string): string | undefined {
  return ifCharacters(() =>
    text.replace(BACKSLASH_ESCAPE, (_, bytes?: string, codePoint?: string, character?: string) => {
      if (bytes !== undefined) return decodeBytes(bytes);
      if (codePoint !== undefined) return String.fromCodePoint(parseInt(codePoint.slice(1), 16));
      if (character === 'u' || character === 'U') throw new RangeError('too few digits');
      return character === undefined ? "'" : (CONTROL_ESCAPES.get(character) ?? character);
    }),
  );
}

/** The value of the inside of a `U&'...'` string, unless an escape stands for no character. */
export function decodeUnicodeEscapes(text: string): string | undefined {
  return ifCharacters(() =>
    text.replace(UNICODE_ESCAPE, (escape, codePoint?: string) =>
      escape === '\\\\' ? '\\' : String.fromCodePoint(parseInt(codePoint ?? '', 16)),
    ),
  );
}

function decodeBytes(escapes: string): string {
  const numbers = escapes.split('\\').slice(1);
  const bytes = Uint8Array.from(numbers, (digits) => Number(digits.startsWith('x') ? `0${digits}` : `0o${digits}`));
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
}

function ifCharacters(decode: () => string): string | undefined {
  try {
    const value = decode();
    return /\p{Surrogate}/u.test(value) ? undefined : value;
  } catch {
    return undefined;
  }
}
