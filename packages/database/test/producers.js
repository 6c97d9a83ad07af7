/** Gives `count` integers from `first`, a hundred to a batch. */
export function* integers({ first, count }) {
  for (let start = 0; start < count; start += 100) {
    const values = new Float64Array(Math.min(100, count - start)).map((_, row) => first + start + row);
    yield { rowCount: values.length, columns: [{ kind: 'numbers', values }] };
  }
}

export function broken() {
  throw new Error('out of ideas');
}

export function square(value) {
  return value * value;
}
