import { EmbeddedActionsParser, type IOrAlt, type IParserErrorMessageProvider, type TokenType } from 'chevrotain';
import { describeToken, Mismatch } from '../errors/mismatch.js';
import { makeToken, type Token, tokenKind, VOCABULARY } from '../tokens/vocabulary.js';
import { OneTokenLookahead } from './lookahead.js';

/** Each message is only what was expected. A choice is named for what it stands for. */
const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => describeToken(expected.name),
  buildNoViableAltMessage: ({ ruleName }) => ruleName,
  buildEarlyExitMessage: ({ ruleName }) => ruleName,
  buildNotAllInputParsedMessage: () => 'the end of the statement',
};

const NO_TOKEN = makeToken(tokenKind('EOF'), '', 0, 0);

/** Chevrotain numbers the productions of a rule, up to this many. */
const OCCURRENCES = 255;

/**
 * The Chevrotain parser, opened up so that rules can be written as functions in several modules.
 * It runs every rule once to record the grammar; productions get their numbers then.
 */
export class Engine extends EmbeddedActionsParser {
  private recorded = 0;
  private isAnalyzed = false;
  /** Lookahead needs only what a sequence can start with, and recording the rest would slow the first statement. */
  private recordsStartsOnly = true;
  private skipsRest = false;
  private tokens: readonly Token[] = [];
  /** Chevrotain pads the array with tokens of its own. */
  private tokenCount = 0;
  private position = 0;

  constructor() {
    super(VOCABULARY, {
      skipValidations: true,
      errorMessageProvider: EXPECTATIONS,
      lookaheadStrategy: new OneTokenLookahead(() => this.peek(1)),
    });
  }

  get isRecording(): boolean {
    return this.RECORDING_PHASE;
  }

  /** Records the grammar. With `validate`, throws if it is ambiguous or left-recursive. */
  analyze(validate = false): void {
    this.tokenCount = 0;
    this.recordsStartsOnly = !validate;
    Object.assign(this, { skipValidations: !validate });
    this.performSelfAnalysis();
    this.isAnalyzed = true;
  }

  /** Defines a rule that takes the whole of its input, and throws a `Mismatch` where it cannot. */
  defineEntry<Result>(name: string, body: () => Result): (tokens: Token[]) => Result {
    const entry = this.RULE(name, () => this.sequence(body));
    return (tokens) => {
      if (!this.isAnalyzed) this.analyze();
      this.input = tokens;
      this.tokens = tokens;
      this.tokenCount = tokens.length;
      this.position = 0;
      const result = entry.call(this);
      const [error] = this.errors;
      // A large statement's tokens would otherwise stay alive until the next one.
      this.input = this.tokens = [];
      this.tokenCount = 0;
      if (error) throw new Mismatch(error.token, error.message);
      return result;
    };
  }

  defineSubrule<Args extends unknown[], Result>(
    name: string,
    body: (...args: Args) => Result,
  ): (...args: Args) => Result {
    const rule = this.RULE(name, body);
    let placeholder: Result | undefined;
    return (...args) => {
      if (!this.RECORDING_PHASE) return this.subrule(0, rule, { ARGS: args });
      if (!this.skipsRest || !placeholder) placeholder = this.subrule(this.occurrence(), rule, { ARGS: args });
      return placeholder;
    };
  }

  /** 1 is the next token and 0 the last one taken. */
  peek(distance: number): Token {
    const index = this.position + distance - 1;
    return index >= 0 && index < this.tokenCount ? this.tokens[index] : NO_TOKEN;
  }

  take(type: TokenType): Token {
    if (!this.skipsRest) this.consume(this.occurrence(), type);
    this.skipsRest = this.RECORDING_PHASE && this.recordsStartsOnly;
    this.position++;
    return this.peek(0);
  }

  /** Runs the body of a rule, an alternative or an optional part. */
  sequence<Result>(body: () => Result): Result {
    const result = body();
    this.skipsRest = false;
    return result;
  }

  /** The one alternation of a rule. */
  alternate<Result>(alternatives: IOrAlt<Result>[]): Result {
    return this.OR(alternatives);
  }

  recordOption(body: () => unknown): void {
    if (!this.skipsRest) this.option(this.occurrence(), () => this.sequence(body));
  }

  recordRepetition(body: () => unknown): void {
    if (!this.skipsRest) this.many(this.occurrence(), () => this.sequence(body));
  }

  recordAlternation(types: readonly TokenType[]): void {
    if (this.skipsRest) return;
    const alternatives = types.map((type) => ({ ALT: () => this.sequence(() => this.take(type)) }));
    this.or(this.occurrence(), alternatives);
    this.skipsRest = this.recordsStartsOnly;
  }

  act<Result>(action: () => Result): Result {
    return this.ACTION(action);
  }

  private occurrence(): number {
    return this.RECORDING_PHASE ? 1 + (this.recorded++ % OCCURRENCES) : 0;
  }
}

export const engine = new Engine();
