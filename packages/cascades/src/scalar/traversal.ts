import type { Case, Column, ColumnId, Scalar } from './scalar.js';

const NONE: readonly Scalar[] = [];

/** The scalars directly beneath. An IN list's values and a subquery's plan are not among them. */
export function operandsOf(scalar: Scalar): readonly Scalar[] {
  switch (scalar.kind) {
    case 'column':
    case 'constant':
      return NONE;
    case 'call':
      return scalar.args;
    case 'cast':
    case 'not':
    case 'isNull':
    case 'in':
      return [scalar.operand];
    case 'comparison':
      return [scalar.left, scalar.right];
    case 'and':
    case 'or':
    case 'coalesce':
      return scalar.operands;
    case 'case': {
      const operands: Scalar[] = [];
      for (const { when, then } of scalar.branches) operands.push(when, then);
      operands.push(scalar.otherwise);
      return operands;
    }
    case 'subquery':
      return [scalar.body];
  }
}

/** Like `map`, but gives the same array when no item changes. */
export function mapItems<Item>(items: readonly Item[], change: (item: Item) => Item): readonly Item[] {
  let changed: Item[] | undefined;
  for (let i = 0; i < items.length; i++) {
    const item = change(items[i]);
    if (item !== items[i]) (changed ??= items.slice())[i] = item;
  }
  return changed ?? items;
}

function mapCase(scalar: Case, change: (operand: Scalar) => Scalar): Case {
  const branches = mapItems(scalar.branches, (branch) => {
    const when = change(branch.when);
    const then = change(branch.then);
    return when === branch.when && then === branch.then ? branch : { when, then };
  });
  const otherwise = change(scalar.otherwise);
  return branches === scalar.branches && otherwise === scalar.otherwise ? scalar : { ...scalar, branches, otherwise };
}

/** The scalar with each operand changed; the same object when none changes. */
export function mapOperands(scalar: Scalar, change: (operand: Scalar) => Scalar): Scalar {
  switch (scalar.kind) {
    case 'column':
    case 'constant':
      return scalar;
    case 'call': {
      const args = mapItems(scalar.args, change);
      return args === scalar.args ? scalar : { ...scalar, args };
    }
    case 'cast':
    case 'not':
    case 'isNull':
    case 'in': {
      const operand = change(scalar.operand);
      return operand === scalar.operand ? scalar : { ...scalar, operand };
    }
    case 'comparison': {
      const left = change(scalar.left);
      const right = change(scalar.right);
      return left === scalar.left && right === scalar.right ? scalar : { ...scalar, left, right };
    }
    case 'and':
    case 'or':
    case 'coalesce': {
      const operands = mapItems(scalar.operands, change);
      return operands === scalar.operands ? scalar : { ...scalar, operands };
    }
    case 'case':
      return mapCase(scalar, change);
    case 'subquery': {
      const body = change(scalar.body);
      return body === scalar.body ? scalar : { ...scalar, body };
    }
  }
}

/** Whether the scalar, or any beneath it, passes the test. */
export function containsScalar(scalar: Scalar, test: (scalar: Scalar) => boolean): boolean {
  if (test(scalar)) return true;
  for (const operand of operandsOf(scalar)) if (containsScalar(operand, test)) return true;
  return false;
}

function collectColumns(scalar: Scalar, found: Map<ColumnId, Column>): void {
  if (scalar.kind === 'column') found.set(scalar.id, scalar);
  else for (const operand of operandsOf(scalar)) collectColumns(operand, found);
}

/** The columns that the scalar reads, each once. It does not look into a subquery's plan. */
export function columnsOf(scalar: Scalar): readonly Column[] {
  if (scalar.kind === 'column') return [scalar];
  const found = new Map<ColumnId, Column>();
  collectColumns(scalar, found);
  return [...found.values()];
}

/** Replaces columns by scalars of the same type. It does not look into a subquery's plan. */
export function substitute(scalar: Scalar, replacements: ReadonlyMap<ColumnId, Scalar>): Scalar {
  const replace = (node: Scalar): Scalar =>
    node.kind === 'column' ? (replacements.get(node.id) ?? node) : mapOperands(node, replace);
  return replace(scalar);
}
