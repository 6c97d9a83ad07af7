/** Longer names are not compared, because the distance takes quadratic time. */
const MAX_COMPARED_LENGTH = 128;

/** The candidate nearest to a misspelt name, in any case, or undefined when none is near. */
export function suggest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_COMPARED_LENGTH) return undefined;
  const typed = name.toLowerCase();
  let nearest: string | undefined;
  let distanceToBeat = Math.min(3, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - typed.length) >= distanceToBeat) continue;
    const distance = editDistance(typed, candidate.toLowerCase());
    if (distance < distanceToBeat) [nearest, distanceToBeat] = [candidate, distance];
  }
  return nearest;
}

/** Insertions, deletions, replacements and swaps of neighbours that turn one text into the other. */
function editDistance(from: string, to: string): number {
  let twoBack: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, j) => j);
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const replaced = previous[j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1);
      const isSwap = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const swapped = isSwap ? twoBack[j - 2] + 1 : Infinity;
      row.push(Math.min(replaced, swapped, previous[j] + 1, row[j - 1] + 1));
    }
    [twoBack, previous] = [previous, row];
  }
  return previous[to.length];
}
