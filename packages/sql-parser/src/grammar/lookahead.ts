import {
  Alternation,
  type IProduction,
  type IToken,
  LLkLookaheadStrategy,
  NonTerminal,
  Option,
  Repetition,
  type Rule,
  Terminal,
  type TokenType,
  Alternative,
} from 'chevrotain';
import { Mismatch } from '../errors/mismatch.js';
import { indexed, tokenKind } from '../tokens/vocabulary.js';

/**
 * Chooses among a rule's alternatives by the next token alone, the earliest winning. Chevrotain's
 * general strategy is quadratic in the number of keywords that can be names, which costs the first
 * statement over 100 ms.
 */
export class OneTokenLookahead extends LLkLookaheadStrategy {
  constructor(private readonly nextToken: () => IToken) {
    super({ maxLookahead: 1 });
  }

  override buildLookaheadForAlternation({ rule }: { rule: Rule }): () => number {
    let table: (number | undefined)[] | undefined;
    return () => {
      const token = this.nextToken();
      const alternative = (table ??= alternativesByToken(rule))[token.tokenTypeIdx];
      if (alternative === undefined) throw new Mismatch(token, rule.name);
      return alternative;
    };
  }

  /** Options and repetitions carry their own conditions. */
  override buildLookaheadForOptional(): () => boolean {
    return () => true;
  }
}

function alternativesByToken({ definition: [alternation] }: Rule): (number | undefined)[] {
  const table = indexed<number>({});
  const alternatives = alternation instanceof Alternation ? alternation.definition : [];
  for (const [index, alternative] of [...alternatives.entries()].reverse()) {
    const starts = new Set<TokenType>();
    addStarts(alternative, starts);
    for (const type of starts) {
      table[tokenKind(type.name).index] = index;
      for (const member of type.categoryMatches ?? []) table[member] = index;
    }
  }
  return table;
}

/** Adds the tokens that a production can start with, and returns whether it can be empty. */
function addStarts(production: IProduction, starts: Set<TokenType>): boolean {
  if (production instanceof Terminal) {
    starts.add(production.terminalType);
    return false;
  }
  if (production instanceof NonTerminal) return addSequenceStarts(production.referencedRule.definition, starts);
  if (production instanceof Alternative) return addSequenceStarts(production.definition, starts);
  if (production instanceof Alternation) {
    return production.definition.map((alternative) => addStarts(alternative, starts)).includes(true);
  }
  if (production instanceof Option || production instanceof Repetition)
    addSequenceStarts(production.definition, starts);
  return true;
}

function addSequenceStarts(sequence: readonly IProduction[], starts: Set<TokenType>): boolean {
  return sequence.every((production) => addStarts(production, starts));
}
