/** Each gives a query's SQL at a share, from 0 up to 1, of its constant's useful range. */
export type Templates = Readonly<Record<string, (share: number) => string>>;

/** For each template, `count` queries with evenly spaced constants. */
export function queriesFrom(templates: Templates, count: number): { name: string; sql: string }[] {
  return Object.entries(templates).flatMap(([name, sqlAt]) =>
    Array.from({ length: count }, (_, index) => ({ name: `${name}-${index + 1}`, sql: sqlAt(index / count) })),
  );
}
