/** SQL text that knows how to become simpler, which is how a failing query shrinks. */
export type Fragment = string | Composite;

interface Composite {
  readonly parts: readonly Fragment[];
  readonly separator: string;
  /** Parts may be dropped down to this many. */
  readonly minParts: number;
  /** What may stand in its place. */
  readonly replacements: readonly Fragment[];
}

export function sql(texts: TemplateStringsArray, ...values: (Fragment | number)[]): Fragment {
  const parts = texts.flatMap((text, index) => {
    const value = values[index] ?? '';
    return [text, typeof value === 'number' ? String(value) : value];
  });
  return { parts, separator: '', minParts: Infinity, replacements: [] };
}

export function list(parts: readonly Fragment[], separator = ', ', minParts = 1): Fragment {
  return { parts, separator, minParts, replacements: [] };
}

export function replaceable(fragment: Fragment, ...replacements: Fragment[]): Fragment {
  return { parts: [fragment], separator: '', minParts: 1, replacements };
}

export function optional(fragment: Fragment): Fragment {
  return replaceable(fragment, '');
}

export function render(fragment: Fragment): string {
  return typeof fragment === 'string' ? fragment : fragment.parts.map(render).join(fragment.separator);
}

/** Every fragment that is one step simpler, the largest steps first. */
export function* simplifications(fragment: Fragment): Generator<Fragment> {
  if (typeof fragment === 'string') return;
  const { parts, minParts, replacements } = fragment;
  yield* replacements;
  for (let count = parts.length - minParts; count > 0; count >>= 1) {
    for (let start = 0; start + count <= parts.length; start += count) {
      yield { ...fragment, parts: parts.toSpliced(start, count) };
    }
  }
  for (const [index, part] of parts.entries()) {
    for (const simpler of simplifications(part)) yield { ...fragment, parts: parts.with(index, simpler) };
  }
}
