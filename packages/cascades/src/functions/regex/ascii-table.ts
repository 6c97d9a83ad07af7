import type { State } from './automaton.js';

/** In a table, for a text that matches or fails whatever follows. */
export const MATCHED = -1;
export const FAILED = -2;
/** A state's row has the next state's row for each ASCII character, and then 1 if a text may end there. */
export const END_OF_TEXT = 128;

const ROW_LENGTH = END_OF_TEXT + 1;
/** The table is made while the query waits, so it gives up after visiting this many states. */
const MAX_STEPS = 30_000;

type Consuming = State & { readonly test: RegExp; readonly next: State };

class Unsupported extends Error {}

/** Makes each set of states that an automaton can be in a state of its own (Rabin and Scott). */
class TableBuilder {
  private readonly ids = new Map<State, number>();
  private readonly rowsByKey = new Map<string, number>();
  private readonly sets: (readonly State[])[] = [];
  private readonly accepted = new Map<State, boolean[]>();
  private steps = 0;

  constructor(private readonly start: State) {}

  build(): Int32Array {
    const table: number[] = [];
    this.sets.push(this.settle([this.start], true, false));
    for (const [index, set] of this.sets.entries()) {
      const consuming = set.filter((state): state is Consuming => state.kind === 'consume');
      const accepts = consuming.map((state) => this.charactersOf(state));
      const isMatched = set.some(({ kind }) => kind === 'accept');
      const rowsByTakers = new Map<string, number>();
      for (let code = 0; code < END_OF_TEXT; code++) {
        const takers = accepts.reduce((key, characters, at) => (characters[code] ? `${key} ${at}` : key), '');
        const next = (): State[] => consuming.flatMap((state, at) => (accepts[at][code] ? state.next : []));
        const row = isMatched ? MATCHED : (rowsByTakers.get(takers) ?? this.rowOf([...next(), this.start]));
        rowsByTakers.set(takers, row);
        table.push(row);
      }
      table.push(+this.settle(set, index === 0, true).some(({ kind }) => kind === 'accept'));
      this.steps += 4 * consuming.length + END_OF_TEXT / 4;
    }
    return Int32Array.from(table);
  }

  private charactersOf(state: Consuming): boolean[] {
    const characters =
      this.accepted.get(state) ??
      Array.from({ length: END_OF_TEXT }, (_, code) => {
        state.test.lastIndex = 0;
        return state.test.test(String.fromCharCode(code));
      });
    this.accepted.set(state, characters);
    return characters;
  }

  private rowOf(states: State[]): number {
    const set = this.settle(states, false, false);
    if (set.length === 0) return FAILED;
    if (set.some(({ kind }) => kind === 'accept')) return MATCHED;
    for (const state of set) this.ids.set(state, this.ids.get(state) ?? this.ids.size);
    const key = String(set.map((state) => this.ids.get(state)).sort());
    const row = this.rowsByKey.get(key) ?? ROW_LENGTH * (this.sets.push(set) - 1);
    this.rowsByKey.set(key, row);
    return row;
  }

  /** The states that these lead to without a character, and that wait for one or for the end. */
  private settle(states: readonly State[], isStart: boolean, isEnd: boolean): State[] {
    const reached = new Set(states);
    const waiting: State[] = [];
    for (const state of reached) {
      if (++this.steps > MAX_STEPS) throw new Unsupported();
      const anchor = state.kind === 'assert' ? state.test.source : undefined;
      if (anchor !== undefined && anchor !== '^' && anchor !== '$') throw new Unsupported();
      if (state.kind === 'fork') for (const choice of state.choices) reached.add(choice);
      else if (state.kind === 'accept' || state.kind === 'consume' || (anchor === '$' && !isEnd)) waiting.push(state);
      else if (anchor !== '^' || isStart) reached.add(state.next);
    }
    return waiting;
  }
}

/** A table that finds whether ASCII text has a match, in one step a character. It starts at row 0. */
export function asciiTable(start: State): Int32Array | undefined {
  try {
    return new TableBuilder(start).build();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}
