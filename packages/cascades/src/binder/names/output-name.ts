import type { Expression, QueryBody } from '@planisphere/sql-parser';

export const UNNAMED = '?column?';

/** PostgreSQL names a cast by the internal name of its type. */
const INTERNAL_TYPE_NAMES = new Map([
  ['boolean', 'bool'],
  ['smallint', 'int2'],
  ['integer', 'int4'],
  ['int', 'int4'],
  ['bigint', 'int8'],
  ['decimal', 'numeric'],
  ['real', 'float4'],
  ['float', 'float8'],
  ['double', 'float8'],
  ['char', 'bpchar'],
  ['character', 'bpchar'],
]);

function firstOutputName(body: QueryBody): string | undefined {
  switch (body.kind) {
    case 'query':
      return firstOutputName(body.body);
    case 'setOperation':
      return firstOutputName(body.inputs[0]);
    case 'values':
      return 'column1';
    case 'select':
      return body.items[0] && (body.items[0].alias?.text ?? outputName(body.items[0].expression));
  }
}

/** A name that survives a cast or a CASE around it. */
function ownName(expression: Expression): string | undefined {
  switch (expression.kind) {
    case 'column':
    case 'call':
      return expression.name.text;
    case 'cast':
    case 'collate':
      return ownName(expression.operand);
    case 'case':
      return expression.otherwise && ownName(expression.otherwise);
    case 'subquery':
      return firstOutputName(expression.query);
    case 'exists':
      return 'exists';
    default:
      return undefined;
  }
}

/** The name that PostgreSQL gives to an output without an alias. */
export function outputName(expression: Expression): string {
  const name = ownName(expression);
  if (name !== undefined) return name;
  if (expression.kind === 'cast') return INTERNAL_TYPE_NAMES.get(expression.type.name) ?? expression.type.name;
  return expression.kind === 'case' ? 'case' : UNNAMED;
}
