import { cast } from '../../scalar/conversion.js';
import { overload, expansion, type ScalarFunction } from '../definition.js';

const readClock = overload([], 'timestamptz', () => Date.now() * 1000);

function nowAs(name: string, kind: 'date' | 'time' | 'timestamp', description: string): ScalarFunction {
  const overloads = [expansion([], kind, (_, call) => cast(call('now'), { kind }))];
  return { name, description, example: [`${name} = now()::${kind}`, 't'], volatility: 'stable', overloads };
}

export const CLOCK_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'now',
    aliases: ['current_timestamp', 'statement_timestamp', 'transaction_timestamp'],
    description: 'The time at which the statement started.',
    example: ['now() = current_timestamp', 't'],
    volatility: 'stable',
    overloads: [readClock],
  },
  nowAs('current_date', 'date', 'Its date, in UTC.'),
  { ...nowAs('localtime', 'time', 'Its time of day, in UTC.'), aliases: ['current_time'] },
  nowAs('localtimestamp', 'timestamp', 'Its date and time, in UTC.'),
  {
    name: 'clock_timestamp',
    description: 'The time at which it is called.',
    example: ["clock_timestamp() > DATE '2000-01-01'", 't'],
    volatility: 'volatile',
    overloads: [readClock],
  },
];
