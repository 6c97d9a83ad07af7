import { type Call, cast, constant, evaluateConstant, isExactType, type Scalar, TEXT } from '@planisphere/cascades';
import { valueIfConstant } from './calls.js';

/** A longer `concat` is left to its definition, which keeps kernels small. */
const MAX_JOINED_PARTS = 16;

const textCall = (name: string, ...args: Scalar[]): Call => ({ kind: 'call', name, args, type: TEXT });

function asLike(call: Call): Scalar | undefined {
  const [subject, pattern] = call.args;
  if (typeof valueIfConstant(pattern) !== 'string') return undefined;
  const lowered = constant(evaluateConstant(textCall('lower', pattern)), TEXT);
  return { ...call, name: 'like', args: [textCall('lower', subject), lowered] };
}

/** For the types that are printed as they are cast. */
function asChain({ args }: Call): Scalar | undefined {
  const isCast = ({ type }: Scalar): boolean => type.kind === 'text' || type.kind === 'date' || isExactType(type);
  if (args.length > MAX_JOINED_PARTS || !args.every(isCast)) return undefined;
  return args
    .map((part): Scalar => ({ kind: 'coalesce', operands: [cast(part, TEXT), constant('', TEXT)], type: TEXT }))
    .reduce((left, right) => textCall('||', left, right));
}

/** A call in terms of functions that have emitters. */
export function restate(call: Call): Scalar | undefined {
  if (call.name === 'ilike') return asLike(call);
  return call.name === 'concat' ? asChain(call) : undefined;
}
