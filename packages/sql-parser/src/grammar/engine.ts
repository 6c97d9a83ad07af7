import {
  EmbeddedActionsParser,
  type IOrAlt,
  type IParserErrorMessageProvider,
  type IToken,
  type TokenType,
} from 'chevrotain';
import { describeToken, Mismatch } from '../errors/mismatch.js';
import { type Token, VOCABULARY } from '../tokens/vocabulary.js';
import { OneTokenLookahead } from './lookahead.js';

/** Each message is only what was expected. A choice is named for what it stands for. */
const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => describeToken(expected.name),
  buildNoViableAltMessage: ({ ruleName }) => ruleName,
  buildEarlyExitMessage: ({ ruleName }) => ruleName,
  buildNotAllInputParsedMessage: () => 'the end of the statement',
};

/** Chevrotain numbers the productions of a rule, up to this many. */
const OCCURRENCES = 255;

/**
 * The Chevrotain parser, opened up so that rules can be written as functions in several modules.
 * It runs every rule once to record the grammar; productions get their numbers then.
 */
export class Engine extends EmbeddedActionsParser {
  private recorded = 0;
  private isAnalyzed = false;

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
    Object.assign(this, { skipValidations: !validate });
    this.performSelfAnalysis();
    this.isAnalyzed = true;
  }

  /** Defines a rule that takes the whole of its input, and throws a `Mismatch` where it cannot. */
  defineEntry<Result>(name: string, body: () => Result): (tokens: Token[]) => Result {
    const entry = this.RULE(name, body);
    return (tokens) => {
      if (!this.isAnalyzed) this.analyze();
      this.input = tokens;
      const result = entry.call(this);
      const [error] = this.errors;
      // A large statement's tokens would otherwise stay alive until the next one.
      this.input = [];
      if (error) throw new Mismatch(error.token, error.message);
      return result;
    };
  }

  defineSubrule<Args extends unknown[], Result>(
    name: string,
    body: (...args: Args) => Result,
  ): (...args: Args) => Result {
    const rule = this.RULE(name, body);
    return (...args) => this.subrule(this.occurrence(), rule, { ARGS: args });
  }

  peek(distance: number): IToken {
    return this.LA(distance);
  }

  take(type: TokenType): IToken {
    return this.consume(this.occurrence(), type);
  }

  /** The one alternation of a rule. */
  alternate<Result>(alternatives: IOrAlt<Result>[]): Result {
    return this.OR(alternatives);
  }

  recordOption(body: () => unknown): void {
    this.option(this.occurrence(), body);
  }

  recordRepetition(body: () => unknown): void {
    this.many(this.occurrence(), body);
  }

  recordAlternation(types: readonly TokenType[]): void {
    const alternatives = types.map((type) => ({ ALT: () => this.take(type) }));
    this.or(this.occurrence(), alternatives);
  }

  act<Result>(action: () => Result): Result {
    return this.ACTION(action);
  }

  private occurrence(): number {
    return this.RECORDING_PHASE ? 1 + (this.recorded++ % OCCURRENCES) : 0;
  }
}

export const engine = new Engine();
