/**
 * The notation that the grammar is written in. While Chevrotain records the grammar, each function
 * declares a production and returns a placeholder. So a rule branches only through these functions,
 * and looks inside a parsed node only within `action`. While parsing, a production that one token
 * decides is taken directly.
 */
import type { IOrAlt } from 'chevrotain';
import { describeToken, Mismatch } from '../errors/mismatch.js';
import { isA, type Token, type TokenName, tokenKind } from '../tokens/vocabulary.js';
import type { Span } from '../tree/source.js';
import { engine } from './engine.js';

export type Rule<Result, Args extends unknown[] = []> = (...args: Args) => Result;

/** The value that each of several tokens stands for. */
export type TokenTable<Value> = Readonly<Partial<Record<TokenName, Value>>>;

export function rule<Result, Args extends unknown[] = []>(name: string, body: Rule<Result, Args>): Rule<Result, Args> {
  const subrule = engine.defineSubrule(name, (...args: Args) => engine.sequence(() => body(...args)));
  // Chevrotain needs to know which rule is running only to choose among alternatives.
  return (...args) => (engine.isRecording ? subrule(...args) : body(...args));
}

/**
 * A rule that takes the first alternative that can start with the next token. The description
 * completes "expected ..." in errors.
 */
export function choice<Result, Args extends unknown[] = []>(
  description: string,
  alternatives: () => NoInfer<readonly Rule<Result, Args>[]>,
): Rule<Result, Args> {
  let cached: IOrAlt<Result>[] | undefined;
  let currentArgs: Args;
  return engine.defineSubrule(description, (...args: Args) => {
    currentArgs = args;
    // An unreserved keyword may start one alternative and be a name in a later one.
    cached ??= alternatives().map((parse) => ({
      ALT: () => (engine.isRecording ? engine.sequence(() => parse(...currentArgs)) : parse(...currentArgs)),
      IGNORE_AMBIGUITIES: true,
    }));
    return engine.alternate(cached);
  });
}

/** Runs code that needs real nodes, which do not exist while the grammar is recorded. */
export function action<Result>(compute: () => Result): Result {
  return engine.act(compute);
}

export function peek(distance = 1): Token {
  return engine.peek(distance);
}

export function at(name: TokenName, distance = 1): boolean {
  return isA(engine.peek(distance), name);
}

/** What the table holds for the next token, which is left in place. */
export function lookUp<Value>(table: Readonly<Partial<Record<string, Value>>>, distance = 1): Value | undefined {
  return table[engine.peek(distance).kind.name];
}

/** The offset of the next token. */
export function here(): number {
  return engine.peek(1).startOffset;
}

/** From an offset to the end of the last token taken. */
export function spanFrom(start: number): Span {
  return { start, end: engine.peek(0).endOffset + 1 };
}

export function spanOf(token: Token): Span {
  return { start: token.startOffset, end: token.endOffset + 1 };
}

export function expect(name: TokenName): Token {
  const next = peek();
  return engine.take(isA(next, name) ? next.tokenType : tokenKind(name).type);
}

export function expectAll(...names: TokenName[]): true {
  for (const name of names) expect(name);
  return true;
}

/** An optional part, present if the condition holds. */
export function when<Result>(condition: boolean, parse: Rule<Result>): Result | undefined {
  if (!engine.isRecording) return condition ? parse() : undefined;
  engine.recordOption(parse);
  return undefined;
}

/** An optional part that a token introduces. */
export function after<Result>(name: TokenName, parse: Rule<Result>): Result | undefined {
  if (engine.isRecording) engine.recordOption(() => [expect(name), parse()]);
  else if (accept(name)) return parse();
  return undefined;
}

/** An optional token. */
export function accept(name: TokenName): boolean {
  if (engine.isRecording) engine.recordOption(() => expect(name));
  else if (at(name)) {
    engine.take(peek().tokenType);
    return true;
  }
  return false;
}

/** An optional phrase, which its first token announces. */
export function acceptAll(...names: TokenName[]): boolean {
  return when(at(names[0]), () => expectAll(...names)) ?? false;
}

export function repeatWhile(condition: () => boolean, parse: Rule<unknown>): void {
  if (engine.isRecording) engine.recordRepetition(parse);
  else while (condition()) parse();
}

/** One of the table's tokens. */
export function pick<Value>(table: TokenTable<Value>): Value {
  if (engine.isRecording) {
    engine.recordAlternation(Object.keys(table).map((name) => tokenKind(name).type));
    return Object.values(table)[0];
  }
  const value = pickOptional(table);
  if (value !== undefined) return value;
  throw new Mismatch(peek(), Object.keys(table).map(describeToken).join(' or '));
}

/** One of the table's tokens, or none. */
export function pickOptional<Value>(table: TokenTable<Value>): Value | undefined {
  if (engine.isRecording) return when(true, () => pick(table));
  const value = lookUp(table);
  if (value !== undefined) engine.take(peek().tokenType);
  return value;
}

/** One item or more, separated by commas. */
export function list<Item>(parse: Rule<Item>): Item[] {
  const items = [parse()];
  if (engine.isRecording) engine.recordRepetition(() => [expect(','), parse()]);
  else while (accept(',')) items.push(parse());
  return items;
}

export function inParentheses<Result>(parse: Rule<Result>): Result {
  expect('(');
  const result = parse();
  expect(')');
  return result;
}

export function listInParentheses<Item>(parse: Rule<Item>): Item[] {
  expect('(');
  const items = list(parse);
  expect(')');
  return items;
}

/** Refuses the next token unless the condition holds. */
export function insist(condition: boolean, expected: string): void {
  if (!condition && !engine.isRecording) throw new Mismatch(peek(), expected);
}
