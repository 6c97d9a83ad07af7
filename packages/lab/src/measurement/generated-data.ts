/** A FROM clause of this many rows, numbered `i` from 0. */
export function numberedRows(count: number): string {
  return `FROM generate_series(0, ${count - 1}) AS s(i)`;
}

/** SQL for an integer below `count` that looks random in `i`. Columns with different factors are nearly independent. */
export function scattered(factor: number, count: number): string {
  return `(i::BIGINT * ${factor} % 2147483647 % ${count})::INTEGER`;
}
