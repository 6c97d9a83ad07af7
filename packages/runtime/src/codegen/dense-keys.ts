import { domainOf, type IntegerForm, type Layout } from '../values/form.js';
import type { KernelBuilder } from './kernel-builder.js';
import type { Operand } from './operand.js';

interface Dimension {
  readonly domain: IntegerForm;
  /** Whether NULL has a place, after the values. */
  readonly nullable: boolean;
  readonly size: number;
}

/** Keys with so few possible values that each combination can have its own place in an array. */
export interface DenseKeys {
  readonly dimensions: readonly Dimension[];
  readonly size: number;
}

export function denseKeys(layouts: readonly Layout[], maxSize: number): DenseKeys | undefined {
  const dimensions: Dimension[] = [];
  let size = 1;
  for (const { form, nullable } of layouts) {
    const domain = domainOf(form);
    if (!domain) return undefined;
    dimensions.push({ domain, nullable, size: domain.max - domain.min + 1 + Number(nullable) });
    size *= dimensions[dimensions.length - 1].size;
  }
  return size <= maxSize ? { dimensions, size } : undefined;
}

/** Names the place of keys that are within their domains. */
export function denseSlot(kernel: KernelBuilder, { dimensions }: DenseKeys, keys: readonly Operand[]): string {
  let slot: string | undefined;
  dimensions.forEach(({ domain, nullable, size }, index) => {
    const { code, isNull } = keys[index];
    let place = `((${code} - ${kernel.number('min', domain.min, domain.lane)}) | 0)`;
    if (nullable && isNull) place = `(${isNull} ? ${kernel.number('nullPlace', size - 1)} : ${place})`;
    slot = kernel.constant(
      'slot',
      slot ? `(Math.imul(${slot}, ${kernel.number('size', size)}) + ${place}) | 0` : place,
    );
  });
  return slot ?? '0';
}

/** Tests, each 1 or 0, that hold when the keys have a place. A key's own form may make its tests needless. */
function denseBounds(kernel: KernelBuilder, { dimensions }: DenseKeys, keys: readonly Operand[]): string[] {
  return dimensions.flatMap(({ domain, nullable }, index) => {
    const { form, code, isNull } = keys[index];
    const tests: string[] = [];
    if (form.kind !== 'integer' || form.min < domain.min)
      tests.push(`+(${code} >= ${kernel.number('min', domain.min, domain.lane)})`);
    if (form.kind !== 'integer' || form.max > domain.max)
      tests.push(`+(${code} <= ${kernel.number('max', domain.max, domain.lane)})`);
    if (!isNull) return tests;
    return nullable ? tests.map((test) => `(${test} | ${isNull})`) : [...tests, `(${isNull} ^ 1)`];
  });
}

/** The place of any keys, and a test that is 1 if they have one, and 0 if not, when the place is 0. */
export function checkedDenseSlot(
  kernel: KernelBuilder,
  dense: DenseKeys,
  keys: readonly Operand[],
): { slot: string; valid?: string } {
  const [bounds, slot] = [denseBounds(kernel, dense, keys), denseSlot(kernel, dense, keys)];
  if (bounds.length === 0) return { slot };
  const valid = kernel.constant('valid', bounds.join(' & '));
  return { slot: kernel.constant('slot', `${slot} & (0 - ${valid})`), valid };
}
