import type { Value, WindowFrame } from '@planisphere/cascades';
import type { WindowFunction, WindowInputs } from './definition.js';
import { slidingFold } from './frames.js';
import { accumulatorOf, addValues, chooserOf, checkedTotal } from './window-aggregates.js';
import { positive } from './window-functions.js';

/*
 * Functions over a frame with EXCLUDE. What is left of it is three pieces, each of which moves forward as a frame does:
 * the rows before those excluded, the current row if only its ties are, and the rows after.
 */

type Piece = readonly [start: number, end: number];
type OverPieces = (pieces: readonly Piece[], row: number) => Value;

function folding<Item extends Value>(
  itemOf: (row: number) => Item,
  combine: (a: Item, b: Item) => Item,
  empty: Item,
): (pieces: readonly Piece[]) => Item {
  const folds = [0, 1, 2].map(() => slidingFold(itemOf, combine, empty));
  return (pieces) => pieces.reduce((total, [start, end], piece) => combine(total, folds[piece](start, end)), empty);
}

function nthRow(pieces: readonly Piece[], index: number): number | undefined {
  let left = index;
  for (const [start, end] of pieces) {
    if (left < end - start) return start + left;
    left -= end - start;
  }
  return undefined;
}

function accumulating(inputs: WindowInputs): OverPieces {
  const create = accumulatorOf(inputs);
  return (pieces) => {
    const { add, result } = create();
    for (const [start, end] of pieces) for (let row = start; row < end; row++) add(row);
    return result();
  };
}

function overPieces(inputs: WindowInputs): OverPieces {
  const { name, type, args, spareRow } = inputs;
  switch (name) {
    case 'count':
      return folding<number>(
        (row) => +(args[0]?.valueOf(row) !== null),
        (a, b) => a + b,
        0,
      );
    case 'sum': {
      if (type.kind === 'interval') return accumulating(inputs);
      const total = folding(args[0].valueOf, addValues(type), null);
      return (pieces) => checkedTotal(total(pieces), type);
    }
    case 'min':
    case 'max':
    case 'any_value':
      return folding(...chooserOf(inputs));
    case 'first_value':
      return (pieces) => nthRow(pieces, 0) ?? spareRow;
    case 'last_value':
      return (pieces) => (pieces.findLast(([start, end]) => start < end)?.[1] ?? spareRow + 1) - 1;
    case 'nth_value':
      return (pieces, row) => {
        const place = args[1].valueOf(row);
        return place === null ? spareRow : (nthRow(pieces, positive(name, place) - 1) ?? spareRow);
      };
    default:
      return accumulating(inputs);
  }
}

export function excluding(excluded: NonNullable<WindowFrame['exclude']>, inputs: WindowInputs): WindowFunction {
  const compute = overPieces(inputs);
  return ({ first, count, frameStarts, frameEnds, groups, groupStarts }) => {
    for (let i = 0, row = first; i < count; i++, row++) {
      const inFrame = (from: number, to: number): Piece => {
        const start = Math.max(from, frameStarts[i]);
        return [start, Math.max(start, Math.min(to, frameEnds[i]))];
      };
      const [from, to] = excluded === 'current row' ? [row, row + 1] : groupStarts.subarray(groups[i], groups[i] + 2);
      const pieces = [inFrame(0, from), inFrame(row, row + +(excluded === 'ties')), inFrame(to, inputs.spareRow)];
      inputs.write(row, compute(pieces, row));
    }
  };
}
