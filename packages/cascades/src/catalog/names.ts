/** Names match in any case: two names are the same when their keys are equal. */
export function nameKey(name: string): string {
  return name.toLowerCase();
}
