import type { FunctionDefinition } from './definition.js';
import { FUNCTION_GROUPS } from './registry.js';
import { describeParameter, describeSignature, type Signature } from './signature.js';

/** One function or operator, as the reference shows it. */
export interface FunctionReference {
  readonly group: string;
  readonly kind: 'scalar' | 'aggregate' | 'window';
  readonly name: string;
  readonly aliases: readonly string[];
  /** Such as `length(TEXT) → INTEGER`. `T` stands for any one type. */
  readonly signatures: readonly string[];
  readonly description: string;
  /** What may follow SELECT. Aggregates and window functions read a column `x` that holds 1, 2, 2 and 4. */
  readonly example: string;
  /** The example's rows as text, joined by commas. */
  readonly result: string;
}

function describe(definition: FunctionDefinition, signature: Signature): string {
  const { parameters, returns } = signature;
  const written =
    definition.kind === 'aggregate' && definition.withinGroup
      ? `${describeSignature(definition.name, { returns, parameters: parameters.slice(0, -2) })} WITHIN GROUP (ORDER BY ${describeParameter(parameters[parameters.length - 2])})`
      : describeSignature(definition.name, signature);
  return `${written} → ${describeParameter(returns)}`;
}

/** Every function and operator that SQL can call, in the order of the reference. */
export function listFunctions(): FunctionReference[] {
  return Object.entries(FUNCTION_GROUPS).flatMap(([group, definitions]) =>
    definitions.flatMap((definition) => {
      const { kind = 'scalar', name, aliases = [], description, example } = definition;
      if (example === undefined) return [];
      const signatures = definition.overloads.map((signature) => describe(definition, signature));
      return [{ group, kind, name, aliases, signatures, description, example: example[0], result: example[1] }];
    }),
  );
}
