import {
  type Column,
  type Comparison,
  constantValue,
  type DataType,
  isExactType,
  isFloatType,
  type Scalar,
  scaleOf,
} from '@planisphere/cascades';

const MICROS_A_DAY = 86_400e6;

/** A sum of multiples of columns, and a number. */
export interface LinearForm {
  readonly terms: { readonly column: Column; readonly factor: number }[];
  offset: number;
}

/** What one unit of a type's values stands for, so that values of different types can be added. */
function unitOf(type: DataType): number | undefined {
  if (isExactType(type)) return 10 ** -scaleOf(type);
  if (type.kind === 'date') return MICROS_A_DAY;
  return isFloatType(type) || type.kind === 'timestamp' ? 1 : undefined;
}

function addTo(form: LinearForm, scalar: Scalar, factor: number): boolean {
  switch (scalar.kind) {
    case 'column':
      form.terms.push({ column: scalar, factor });
      return true;
    case 'constant': {
      const value = constantValue(scalar);
      if (typeof value === 'number') form.offset += factor * value;
      else if (typeof value !== 'object' || value?.months !== 0) return false;
      else form.offset += factor * (value.days * MICROS_A_DAY + value.micros);
      return true;
    }
    case 'cast': {
      const [from, to] = [unitOf(scalar.operand.type), unitOf(scalar.type)];
      const rounds = isFloatType(scalar.type) ? false : isFloatType(scalar.operand.type) || (from ?? 0) < (to ?? 0);
      return from !== undefined && to !== undefined && !rounds && addTo(form, scalar.operand, (factor * from) / to);
    }
    case 'call': {
      const { name, args, type } = scalar;
      if ((name !== '+' && name !== '-') || args.length !== 2) return false;
      const addsDirectly = args.every((arg) =>
        type.kind === 'timestamp'
          ? arg.type.kind === 'timestamp' || arg.kind === 'constant'
          : unitOf(type) !== undefined && scaleOf(arg.type) === scaleOf(type),
      );
      return addsDirectly && addTo(form, args[0], factor) && addTo(form, args[1], name === '+' ? factor : -factor);
    }
    default:
      return false;
  }
}

/** A comparison's left side less its right, if both are sums of columns and constants. */
export function differenceOf({ left, right }: Comparison): LinearForm | undefined {
  const form: LinearForm = { terms: [], offset: 0 };
  return addTo(form, left, 1) && addTo(form, right, -1) && Number.isFinite(form.offset) ? form : undefined;
}
