import { parseExpression, PlanisphereError, type TypeName } from '@planisphere/sql-parser';
import type { Declarations } from '../../catalog/catalog.js';
import { atField, checkObject, readFlag, readList, readText, refuse } from '../../catalog/check-json.js';
import type { CatalogExtensions, FunctionDescription } from '../../catalog/descriptions.js';
import { nameKey } from '../../catalog/names.js';
import { type DeclaredFunction, sameParameters } from '../../functions/declared.js';
import type { DataType, OpaqueType } from '../../types/data-type.js';
import { isBuiltInFunction } from '../expressions/calls.js';
import { bindType, isBuiltInType } from '../names/data-types.js';

const VOLATILITIES = ['immutable', 'stable', 'volatile'];

export function readTypeName(json: string, path: string): TypeName {
  const text = readText(json, path);
  try {
    const parsed = parseExpression(`NULL::${text}`);
    if (parsed.kind === 'cast' && parsed.operand.kind === 'null') return parsed.type;
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
  }
  refuse(path, 'must be a type as SQL writes it, such as DECIMAL(15, 2)');
}

function readOpaqueType(json: string, path: string): OpaqueType {
  const { name, modifiers, array } = readTypeName(json, path);
  if (modifiers.length > 0 || array) refuse(path, 'must be a bare name');
  if (isBuiltInType(name)) refuse(path, `is the built-in type ${name}`);
  return { kind: 'opaque', name };
}

function readFunction(json: FunctionDescription, path: string, types: Declarations['types']): DeclaredFunction {
  checkObject(json, path, ['name', 'parameters', 'returns', 'volatility', 'strict']);
  const { volatility = 'volatile', strict = false } = json;
  const name = nameKey(readText(json.name, `${path}.name`));
  if (isBuiltInFunction(name)) refuse(`${path}.name`, `is the built-in function ${name}`);
  if (!VOLATILITIES.includes(volatility)) refuse(`${path}.volatility`, `must be one of ${VOLATILITIES.join(', ')}`);
  const readType = (text: string, field: string): DataType => {
    const syntax = readTypeName(text, field);
    return atField(field, () => bindType(syntax, types));
  };
  return {
    name,
    parameters: readList(json.parameters, `${path}.parameters`, readType),
    returns: readType(json.returns, `${path}.returns`),
    traits: { volatility, strict: readFlag(strict, `${path}.strict`) },
  };
}

export function readExtensions(json: CatalogExtensions, path: string): Declarations {
  const types = new Map(readList(json.types ?? [], `${path}.types`, readOpaqueType).map((type) => [type.name, type]));
  const functions = new Map<string, DeclaredFunction[]>();
  readList(json.functions ?? [], `${path}.functions`, (description, field) => {
    const signature = readFunction(description, field, types);
    const others = functions.get(signature.name) ?? [];
    if (others.some((other) => sameParameters(other, signature))) refuse(field, 'repeats an earlier signature');
    functions.set(signature.name, [...others, signature]);
  });
  return { types, functions };
}
