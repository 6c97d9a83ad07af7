import { decodeBackslashEscapes, decodeUnicodeEscapes } from './escapes.js';
import { keywordAt } from './keyword-trie.js';
import { makeToken, SYMBOLS, type Token, type TokenKind, tokenKind } from './vocabulary.js';

const IDENTIFIER = tokenKind('identifier');
const NUMBER = tokenKind('number');
const STRING = tokenKind('string');

const LINE_COMMENT = /[^\r\n]*/y;
const COMMENT_DELIMITER = /\/\*|\*\//g;
const DECIMAL = /(?:\d[\d_]*\.?|\.)[\d_]*(?:e[+-]?\d+)?/iy;
const MISPLACED_UNDERSCORE = /\D_|_(?!\d)/;
const OTHER_BASE = /0(?:x(?:_?[\da-f]){1,64}|o(?:_?[0-7]){1,128}|b(?:_?[01]){1,256})/iy;
const PARAMETER = /\$\d+/y;
const DOLLAR_QUOTE = /\$(?:[a-z_\x80-\uffff][\w\x80-\uffff]*)?\$/iy;
/** Strings with only a line break between them are one string. */
const STRING_CONTINUATION = /[ \t]*[\r\n]\s*'/y;
const ESCAPE_OR_QUOTE = /\\.|''?/gs;

/** The symbols that start with each character, longest first. */
const SYMBOLS_BY_START = new Map<string, TokenKind[]>();
for (const symbol of SYMBOLS.toSorted((a, b) => b.length - a.length)) {
  SYMBOLS_BY_START.set(symbol[0], [...(SYMBOLS_BY_START.get(symbol[0]) ?? []), tokenKind(symbol)]);
}

/**
 * Cuts SQL into tokens by PostgreSQL's lexical rules, several of which no regular expression can
 * state. It never throws: a fault becomes an `invalid` token, which no grammar rule accepts.
 */
export class Scanner {
  private offset = 0;
  private start = 0;

  constructor(private readonly sql: string) {}

  /** The next token, or undefined at the end of the text. */
  next(): Token | undefined {
    const { sql } = this;
    for (let { offset } = this; offset < sql.length; offset++) {
      const code = sql.charCodeAt(offset);
      if (isSpace(code)) continue;
      this.start = this.offset = offset;
      if (isLetter(code)) return this.word();
      if (isDigit(code)) return this.number();
      if (sql[offset] === '-' && sql[offset + 1] === '-') this.match(LINE_COMMENT);
      else if (sql[offset] !== '/' || sql[offset + 1] !== '*') return this.punctuation();
      else if (!this.skipBlockComment()) return this.unterminated('comment');
      offset = this.offset - 1;
    }
    return undefined;
  }

  private word(): Token {
    this.skipWordCharacters();
    const { sql, start, offset } = this;
    const text = sql.slice(start, offset);
    const prefixed = text.length === 1 ? this.prefixedString(text.toLowerCase()) : undefined;
    return prefixed ?? this.token(keywordAt(sql, start, offset) ?? IDENTIFIER, text);
  }

  private prefixedString(prefix: string): Token | undefined {
    if (prefix === 'u' && this.sql.startsWith("&'", this.offset)) {
      this.offset++;
      return this.string(this.quoted("'"), decodeUnicodeEscapes);
    }
    if (this.sql[this.offset] !== "'") return undefined;
    if (prefix === 'e') return this.string(this.quotedWithEscapes(), decodeBackslashEscapes);
    if (prefix === 'n') return this.string(this.quoted("'"));
    if (prefix !== 'b' && prefix !== 'x') return undefined;
    const digits = this.quoted("'");
    return digits === undefined ? this.unterminated('string') : this.token(tokenKind('bit string'), prefix + digits);
  }

  private number(): Token {
    const { sql, start } = this;
    while (isDigit(sql.charCodeAt(this.offset))) this.offset++;
    const isInteger = sql[this.offset] !== '.' && !continuesWord(sql.charCodeAt(this.offset));
    return isInteger ? this.token(NUMBER, sql.slice(start, this.offset)) : this.generalNumber();
  }

  private generalNumber(): Token {
    this.offset = this.start;
    const otherBase = this.match(OTHER_BASE);
    const text = otherBase ?? this.match(DECIMAL) ?? '';
    const end = this.offset;
    this.skipWordCharacters();
    if (this.offset > end || (otherBase === undefined && MISPLACED_UNDERSCORE.test(text))) {
      return this.invalid('malformed number');
    }
    const digits = text.replaceAll('_', '');
    return this.token(NUMBER, otherBase === undefined ? digits : String(BigInt(digits)));
  }

  private punctuation(): Token {
    const { sql, start } = this;
    const character = sql[start];
    if (character === "'") return this.string(this.quoted("'"));
    if (character === '"') return this.quotedName();
    if (character === '$') return this.parameterOrDollarQuoted();
    if (character === '.' && isDigit(sql.charCodeAt(start + 1))) return this.number();
    for (const symbol of SYMBOLS_BY_START.get(character) ?? []) {
      if (symbol.name.length > 1 && !sql.startsWith(symbol.name, start)) continue;
      this.offset += symbol.name.length;
      return this.token(symbol, symbol.name);
    }
    this.offset++;
    if (character === '`') return this.invalid('names are quoted with ", not `');
    if (character === '?') return this.invalid('parameters are written $1, $2 and so on, not ?');
    return this.invalid(`unexpected character ${JSON.stringify(character)}`);
  }

  private quotedName(): Token {
    const name = this.quoted('"');
    if (name === undefined) return this.unterminated('quoted name');
    return name === '' ? this.invalid('a quoted name cannot be empty') : this.token(IDENTIFIER, name);
  }

  private parameterOrDollarQuoted(): Token {
    const parameter = this.match(PARAMETER);
    if (parameter !== undefined) return this.token(tokenKind('parameter'), parameter);
    const delimiter = this.match(DOLLAR_QUOTE);
    if (delimiter === undefined) {
      this.offset++;
      return this.invalid('parameters are written $1, $2 and so on');
    }
    const end = this.sql.indexOf(delimiter, this.offset);
    if (end < 0) return this.unterminated('string');
    const value = this.sql.slice(this.offset, end);
    this.offset = end + delimiter.length;
    return this.token(STRING, value);
  }

  private string(inside: string | undefined, decode?: (text: string) => string | undefined): Token {
    if (inside === undefined) return this.unterminated('string');
    const value = decode ? decode(inside) : inside;
    return value === undefined
      ? this.invalid('an escape in this string stands for no character')
      : this.token(STRING, value);
  }

  /** Reads from an opening quote to its closing one, where a doubled quote stands for itself. */
  private quoted(quote: string): string | undefined {
    let value = '';
    for (let from = this.offset + 1; ;) {
      const end = this.sql.indexOf(quote, from);
      if (end < 0) return undefined;
      value += this.sql.slice(from, end);
      this.offset = end + 1;
      if (this.sql[this.offset] === quote) value += this.sql[this.offset++];
      else if (quote !== "'" || this.match(STRING_CONTINUATION) === undefined) return value;
      from = this.offset;
    }
  }

  /** Reads to the closing quote, leaving escapes and doubled quotes as they are. */
  private quotedWithEscapes(): string | undefined {
    let inside = '';
    let from = ++this.offset;
    for (let found; (found = this.match(ESCAPE_OR_QUOTE)) !== undefined;) {
      if (found !== "'") continue;
      inside += this.sql.slice(from, this.offset - 1);
      if (this.match(STRING_CONTINUATION) === undefined) return inside;
      from = this.offset;
    }
    return undefined;
  }

  /** Returns whether the comment ended. */
  private skipBlockComment(): boolean {
    let depth = 0;
    for (let delimiter; (delimiter = this.match(COMMENT_DELIMITER)) !== undefined;) {
      depth += delimiter === '/*' ? 1 : -1;
      if (depth === 0) return true;
    }
    return false;
  }

  private skipWordCharacters(): void {
    const { sql } = this;
    let { offset } = this;
    while (offset < sql.length && continuesWord(sql.charCodeAt(offset))) offset++;
    this.offset = offset;
  }

  /** Moves past the next match, if there is one. */
  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const found = pattern.exec(this.sql);
    if (found !== null) this.offset = pattern.lastIndex;
    return found?.[0];
  }

  private unterminated(what: string): Token {
    this.offset = this.sql.length;
    return this.invalid(`unterminated ${what}`);
  }

  private invalid(reason: string): Token {
    return this.token(tokenKind('invalid'), reason);
  }

  private token(kind: TokenKind, image: string): Token {
    return makeToken(kind, image, this.start, this.offset);
  }
}

/** Includes the byte order mark and the no-break space, which editors and web pages leave in SQL. */
function isSpace(code: number): boolean {
  return code === 0x20 || (code >= 0x09 && code <= 0x0d) || (code >= 0x80 && /\s/.test(String.fromCharCode(code)));
}

function isLetter(code: number): boolean {
  const lowerCase = code | 0x20;
  return (lowerCase >= 0x61 && lowerCase <= 0x7a) || code === 0x5f || (code >= 0x80 && !isSpace(code));
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function continuesWord(code: number): boolean {
  return isLetter(code) || isDigit(code) || code === 0x24;
}
