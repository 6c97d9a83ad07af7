/**
 * BETWEEN, IN, a simple CASE and row comparisons use an operand several times. Copies would grow exponentially when
 * these nest, would run a subquery twice, and would draw two random numbers. So such an operand is named by a column,
 * which is computed just below the operator that reads it.
 */
import type { Located } from '@planisphere/sql-parser';
import { isVolatile, mayFail, pinClock } from '../../functions/calls.js';
import type { Assignment, Column, Scalar } from '../../scalar/scalar.js';
import { containsScalar, mapOperands } from '../../scalar/traversal.js';
import { failUnsupported } from '../failures.js';
import { checkLimit } from '../limits.js';
import type { Binding, Scope } from '../scope.js';

export interface SharedOperand {
  readonly value: Scalar;
  readonly mayFail: boolean;
  readonly node: Located;
}

const MAX_COPIED_NODES = 100;

function canCopy(value: Scalar): boolean {
  if (value.kind === 'column' || value.kind === 'constant') return true;
  let nodes = 0;
  return !containsScalar(value, ({ kind }) => kind === 'subquery' || ++nodes > MAX_COPIED_NODES) && !isVolatile(value);
}

/** A scalar with the operand's value that may be used any number of times. */
export function shareOperand(value: Scalar, node: Located, { binding }: Pick<Scope, 'binding'>): Scalar {
  if (canCopy(value)) return value;
  const { sharedOperands, ids } = binding;
  const readsFailing = (part: Scalar): boolean => part.kind === 'column' && !!sharedOperands.get(part.id)?.mayFail;
  const column = ids.column('operand', value.type);
  sharedOperands.set(column.id, { value, node, mayFail: mayFail(value) || containsScalar(value, readsFailing) });
  return column;
}

function evaluatesOnlyFirstOperand({ kind }: Scalar): boolean {
  return kind === 'case' || kind === 'coalesce' || kind === 'and' || kind === 'or';
}

/** Places the shared operands of the expressions that one chain of operators evaluates. */
export class OperandPlacer {
  private readonly computed = new Map<Scalar, Column>();
  private copies = 0;

  /** Without `compute`, there is no operator below and every operand is copied. */
  constructor(
    private readonly binding: Binding,
    private readonly compute?: (assignment: Assignment) => void,
  ) {}

  /** `guarded` says that the scalar is not evaluated for every row, so nothing that may fail can be taken out of it. */
  place(scalar: Scalar, guarded: boolean, copied?: SharedOperand): Scalar {
    if (scalar.kind === 'column') return this.placeColumn(scalar, guarded);
    if (copied && isIndivisible(scalar)) {
      if (!this.compute) failUnsupported('a subquery or a random value in this operand', copied.node);
      return this.computeOnce(scalar, guarded);
    }
    let position = 0;
    const guardsLater = evaluatesOnlyFirstOperand(scalar);
    return mapOperands(scalar, (operand) => this.place(operand, guarded || (guardsLater && position++ > 0), copied));
  }

  private placeColumn(column: Column, guarded: boolean): Scalar {
    const shared = this.binding.sharedOperands.get(column.id);
    if (!shared) return column;
    if (this.compute && (!guarded || !shared.mayFail || this.computed.has(shared.value))) {
      return this.computeOnce(shared.value, guarded);
    }
    checkLimit(++this.copies, 'copies of nested operands', shared.node);
    return this.place(shared.value, guarded, shared);
  }

  private computeOnce(value: Scalar, guarded: boolean): Column {
    let column = this.computed.get(value);
    if (!column) {
      column = this.binding.ids.column('operand', value.type);
      this.compute?.({ column, value: this.place(value, guarded) });
      this.computed.set(value, column);
    }
    return column;
  }
}

/** What must stay single even when the operand around it is copied. */
function isIndivisible(scalar: Scalar): boolean {
  return scalar.kind === 'subquery' || (scalar.kind === 'call' && isVolatile(pinClock({ ...scalar, args: [] }, 0)));
}
