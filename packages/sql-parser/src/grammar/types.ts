import type { Cast, IntervalField, IntervalFields, TypeName } from '../tree/expressions.js';
import { qualifiedName } from './names.js';
import {
  accept,
  action,
  after,
  at,
  expect,
  expectAll,
  here,
  inParentheses,
  insist,
  listInParentheses,
  lookUp,
  peek,
  pick,
  repeatWhile,
  rule,
  spanFrom,
  spanOf,
  type TokenTable,
  when,
} from './notation.js';

const INTERVAL_FIELDS: TokenTable<IntervalField> = {
  YEAR: 'year',
  MONTH: 'month',
  DAY: 'day',
  HOUR: 'hour',
  MINUTE: 'minute',
  SECOND: 'second',
};

const FIELD_RANGES: Readonly<Record<IntervalField, TokenTable<IntervalField>>> = {
  year: { MONTH: 'month' },
  month: {},
  day: { HOUR: 'hour', MINUTE: 'minute', SECOND: 'second' },
  hour: { MINUTE: 'minute', SECOND: 'second' },
  minute: { SECOND: 'second' },
  second: {},
};

const VARYING_TYPES = new Map(
  Object.entries({ character: 'varchar', char: 'varchar', nchar: 'varchar', bit: 'varbit' }),
);
const ZONE_CLAUSES: TokenTable<string> = { 'WITH before TIME': 'tz', WITHOUT: '' };

function modifier(): number {
  const sign = accept('-') ? -1 : 1;
  insist(at('number') && /^\d{1,9}$/.test(peek().image), 'a whole number of up to nine digits');
  return sign * Number(expect('number').image) + 0;
}

function modifiers(): number[] {
  return when(at('('), () => listInParentheses(modifier)) ?? [];
}

/** A type without the interval fields and array bounds that may follow it. */
const baseType = rule('BaseType', (): TypeName => {
  const start = here();
  const written = qualifiedName();
  let name = action(() => written.name.text.toLowerCase());
  when(name === 'double', () => after('PRECISION', () => (name = 'float8')));
  when(VARYING_TYPES.has(name), () => after('VARYING', () => (name = VARYING_TYPES.get(name) ?? name)));
  const numbers = modifiers();
  when((name === 'time' || name === 'timestamp') && lookUp(ZONE_CLAUSES) !== undefined, () => {
    name += pick(ZONE_CLAUSES);
    expectAll('TIME', 'ZONE');
  });
  return { name, modifiers: numbers, intervalFields: undefined, array: false, span: spanFrom(start) };
});

const intervalFields = rule('IntervalFields', (type: TypeName): TypeName => {
  const from = pick(INTERVAL_FIELDS);
  const to = when(at('TO') && from !== 'month' && from !== 'second', () => {
    expect('TO');
    return pick(FIELD_RANGES[from]);
  });
  const fields: IntervalFields = { from, to: to ?? from };
  // SQL's leading precision, as in DAY (3), limits nothing; the precision of seconds is the type's.
  const precision = when(at('('), () => inParentheses(modifier));
  return action(() => ({
    ...type,
    modifiers: precision !== undefined && fields.to === 'second' ? [precision] : type.modifiers,
    intervalFields: fields,
    span: spanFrom(type.span.start),
  }));
});

function withIntervalFields(type: TypeName): TypeName {
  return when(type.name === 'interval' && lookUp(INTERVAL_FIELDS) !== undefined, () => intervalFields(type)) ?? type;
}

export const typeName = rule('TypeName', (): TypeName => {
  const start = here();
  const type = withIntervalFields(baseType());
  let array = accept('ARRAY');
  repeatWhile(
    () => at('['),
    () => {
      expect('[');
      accept('number');
      array = expectAll(']');
    },
  );
  return array ? { ...type, array, span: spanFrom(start) } : type;
});

/** Whether the name that comes next begins `type 'text'`. */
export function atTypedLiteral(): boolean {
  let distance = 2;
  if (at('PRECISION', distance) || at('VARYING', distance)) distance++;
  if (at('(', distance) && at('number', distance + 1)) {
    distance += at(',', distance + 2) && at('number', distance + 3) ? 4 : 2;
    if (!at(')', distance++)) return false;
  }
  return at('string', distance) || at('WITH before TIME', distance) || at('WITHOUT', distance);
}

/** `DATE '2020-01-01'`, `INTERVAL '1' DAY`. */
export const typedLiteral = rule('TypedLiteral', (): Cast => {
  const start = here();
  const type = baseType();
  const text = expect('string');
  const operand = { kind: 'string', value: text.image, span: spanOf(text) } as const;
  return { kind: 'cast', operand, type: withIntervalFields(type), span: spanFrom(start) };
});
