import { PlanisphereError } from '../../errors.js';
import { skipCharacters } from '../../types/characters.js';
import { type RegexNode, sourceOf } from './syntax.js';

/** Where the match starts and ends, and then each group; undefined for a group that took no part. */
export type Spans = readonly (number | undefined)[];

export type State = { visited: number } & (
  | { readonly kind: 'consume' | 'assert'; readonly test: RegExp; readonly next: State }
  | { readonly kind: 'mark'; readonly slot: number; readonly next: State }
  | { readonly kind: 'fork'; choices: readonly State[] }
  | { readonly kind: 'accept' }
);

interface Thread {
  readonly state: State;
  readonly spans: Spans;
}

const MAX_STATES = 100_000;

function matchesAt(test: RegExp, text: string, position: number): boolean {
  test.lastIndex = position;
  return test.test(text);
}

/** Follows every way of matching at once (Thompson, Pike), so a search takes at most text times pattern steps. */
export class Automaton {
  readonly start: State;
  private states = 0;
  private step = 0;

  constructor(
    root: RegexNode,
    private readonly nativeFlags: string,
  ) {
    this.start = this.build({ kind: 'group', index: 0, body: root }, { kind: 'accept', visited: 0 });
  }

  /** The match that starts first, at or after `from`; of several, the longest or the shortest. */
  search(text: string, from: number, prefersLongest: boolean): Spans | undefined {
    let best: Spans | undefined;
    let threads: Thread[] = [];
    for (let position = from; ; position = skipCharacters(text, position, 1)) {
      if (best === undefined) threads.push({ state: this.start, spans: [] });
      const waiting = this.settle(threads, text, position);
      threads = [];
      for (const { state, spans } of waiting) {
        const lateness = best === undefined ? -1 : Number(spans[0]) - Number(best[0]);
        if (lateness > 0 || (lateness === 0 && !prefersLongest)) break;
        if (state.kind === 'accept') best = spans;
        else if (state.kind === 'consume' && matchesAt(state.test, text, position))
          threads.push({ state: state.next, spans });
      }
      if (position >= text.length || (best !== undefined && threads.length === 0)) return best;
    }
  }

  /** Runs each thread until it needs a character. Of two that reach one state, the earlier has priority. */
  private settle(threads: Thread[], text: string, position: number): Thread[] {
    const waiting: Thread[] = [];
    const pending = threads.reverse();
    this.step++;
    for (let thread = pending.pop(); thread !== undefined; thread = pending.pop()) {
      const { state, spans } = thread;
      if (state.visited === this.step) continue;
      state.visited = this.step;
      if (state.kind === 'fork') {
        for (let i = state.choices.length - 1; i >= 0; i--) pending.push({ state: state.choices[i], spans });
      } else if (state.kind === 'mark') {
        const marked = spans.slice();
        marked[state.slot] = position;
        pending.push({ state: state.next, spans: marked });
      } else if (state.kind !== 'assert') {
        waiting.push(thread);
      } else if (matchesAt(state.test, text, position)) {
        pending.push({ state: state.next, spans });
      }
    }
    return waiting;
  }

  private build(node: RegexNode, next: State): State {
    if (++this.states > MAX_STATES)
      throw new PlanisphereError('LIMIT_EXCEEDED', 'the regular expression is too complex');
    switch (node.kind) {
      case 'sequence':
        return node.items.reduceRight((rest, item) => this.build(item, rest), next);
      case 'alternation':
        return { kind: 'fork', choices: node.items.map((item) => this.build(item, next)), visited: 0 };
      case 'group': {
        const end: State = { kind: 'mark', slot: 2 * node.index + 1, next, visited: 0 };
        return { kind: 'mark', slot: 2 * node.index, next: this.build(node.body, end), visited: 0 };
      }
      case 'repeat':
        return this.buildRepeat(node, next);
      default:
        return {
          kind: node.kind === 'set' ? 'consume' : 'assert',
          test: new RegExp(sourceOf(node), `${this.nativeFlags}y`),
          next,
          visited: 0,
        };
    }
  }

  private buildRepeat({ body, min, max, lazy }: RegexNode & { kind: 'repeat' }, next: State): State {
    let rest = next;
    for (let optional = max === Infinity ? 1 : max - min; optional > 0; optional--) {
      const fork: State = { kind: 'fork', choices: [], visited: 0 };
      const again = this.build(body, max === Infinity ? fork : rest);
      fork.choices = lazy ? [next, again] : [again, next];
      rest = fork;
    }
    for (let required = min; required > 0; required--) rest = this.build(body, rest);
    return rest;
  }
}
