import {
  type BaseParser,
  EmbeddedActionsParser,
  type ILookaheadStrategy,
  type IOrAlt,
  type IParserErrorMessageProvider,
  type IToken,
  LLkLookaheadStrategy,
  type TokenType,
} from 'chevrotain';
import { type Token, VOCABULARY } from '../tokens/vocabulary.js';

/** The token at which the grammar could not go on, and what it needed there. */
export class Mismatch extends Error {
  constructor(
    readonly token: IToken,
    readonly expected: string,
  ) {
    super(`expected ${expected}`);
  }
}

const DESCRIPTIONS = new Map([
  ['word', 'a name'],
  ['name', 'a name'],
  ['number', 'a number'],
  ['string', 'a string'],
  ['( before query', 'a query in parentheses'],
]);

export function describeToken(name: string): string {
  return DESCRIPTIONS.get(name) ?? (/^\w/.test(name) ? name : `"${name}"`);
}

/** Each message is only what was expected. A choice is named for what it stands for. */
const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => describeToken(expected.name),
  buildNoViableAltMessage: ({ ruleName }) => ruleName,
  buildEarlyExitMessage: ({ ruleName }) => ruleName,
  buildNotAllInputParsedMessage: () => 'the end of the statement',
};

/** Builds each lookahead table on first use, since start-up is felt and most statements need few. */
function lazyLookahead(): ILookaheadStrategy {
  const eager = new LLkLookaheadStrategy({ maxLookahead: 1 });
  return {
    validate: (options) => eager.validate(options),
    buildLookaheadForAlternation(options) {
      let choose: ReturnType<ILookaheadStrategy['buildLookaheadForAlternation']> | undefined;
      return function (this: BaseParser, alternatives) {
        return (choose ??= eager.buildLookaheadForAlternation(options)).call(this, alternatives);
      };
    },
    buildLookaheadForOptional(options) {
      return function (this: BaseParser) {
        return eager.buildLookaheadForOptional(options).call(this);
      };
    },
  };
}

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
      lookaheadStrategy: lazyLookahead(),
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
