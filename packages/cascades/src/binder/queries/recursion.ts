import type { CommonTable, QueryBody, SetOperation } from '@planisphere/sql-parser';
import { commonType, decimalWith, sameType } from '../../types/coercion.js';
import { type DataType, MAX_DECIMAL_PRECISION, TEXT } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';
import { fail, failUnsupported } from '../failures.js';
import type { Relation } from '../relation.js';
import type { Surroundings } from '../scope.js';
import { bindWith, type CommonTableEntry, failEarlyRecursion, shareCommonTable } from './common-tables.js';
import { bindBody, bindRelation, sortAndLimit } from './query.js';
import { armOf, combine, commonTypes, freshOutputs } from './set-operations.js';

/** How often the recursive term is bound again with wider types before they must have settled. */
const MAX_WIDENINGS = 2;

/** Leaves room for values that grow from round to round. */
function roomy(type: DataType): DataType {
  if (type.kind === 'decimal') return decimalWith(MAX_DECIMAL_PRECISION, type.scale);
  return type.kind === 'text' ? TEXT : type;
}

interface Terms {
  readonly union: SetOperation;
  readonly anchor: Relation;
  readonly last: QueryBody;
}

/** Undefined `id` means that the last term does not read the table after all. */
function bindStep(
  table: CommonTable,
  entry: CommonTableEntry,
  { anchor, last }: Terms,
  types: readonly DataType[],
  surroundings: Surroundings,
): { step: Relation; id: number | undefined } {
  const { binding } = surroundings;
  const lastRound = { plan: anchor.plan, outputs: freshOutputs(anchor, types, binding), orderBy: [] };
  const working = shareCommonTable(table, lastRound, binding);
  entry.read = (reference) => {
    if (working.scans > 0)
      fail('INVALID_QUERY', `recursive table "${entry.name}" may read itself only once`, reference);
    return working;
  };
  const step = bindBody(last, surroundings);
  entry.read = failEarlyRecursion;
  return { step, id: working.scans > 0 ? working.id : undefined };
}

function bindUnion(table: CommonTable, entry: CommonTableEntry, terms: Terms, surroundings: Surroundings): Relation {
  const { binding } = surroundings;
  const { union, anchor, last } = terms;
  let types = anchor.outputs.map(({ column }) => column.type);
  for (let widenings = 0; ; widenings++) {
    const { step, id } = bindStep(table, entry, terms, types, surroundings);
    if (id === undefined) return sortAndLimit(combine(union, [anchor, step], binding), table.query, surroundings);
    const needed = commonTypes(union, [anchor, step]).map((type, index) =>
      roomy(commonType(type, types[index]) ?? type),
    );
    const unsettled = needed.findIndex((type, index) => !sameType(type, types[index]));
    if (unsettled < 0) {
      const { orderBy, limit, offset } = table.query;
      if (orderBy.length > 0 || limit || offset) failUnsupported('ORDER BY or LIMIT on a recursive union', table.query);
      const outputs = freshOutputs(anchor, types, binding);
      const arms = { anchor: armOf(anchor, types, binding), step: armOf(step, types, binding) };
      const columns = outputs.map(({ column }) => column);
      return { plan: { kind: 'recursiveUnion', id, distinct: !union.all, ...arms, columns }, outputs, orderBy: [] };
    }
    if (widenings === MAX_WIDENINGS) {
      const growth = `from ${typeName(types[unsettled])} to ${typeName(needed[unsettled])}`;
      fail(
        'TYPE_MISMATCH',
        `column ${unsettled + 1} of "${entry.name}" grows in every round, ${growth}; cast it`,
        last,
      );
    }
    types = needed;
  }
}

/** A table of WITH RECURSIVE. If it is a UNION, its last term may read the rows that the round before found. */
export function bindRecursive(table: CommonTable, entry: CommonTableEntry, outer: Surroundings): Relation {
  const { body: union } = table.query;
  if (union.kind !== 'setOperation' || union.operator !== 'union') return bindRelation(table.query, outer);
  return bindWith(table.query.with, outer, (surroundings) => {
    const first = union.inputs.slice(0, -1);
    const anchor = bindBody(first.length === 1 ? first[0] : { ...union, inputs: first }, surroundings);
    return bindUnion(table, entry, { union, anchor, last: union.inputs[first.length] }, surroundings);
  });
}
