import { type Hash, hashPair } from './hash.js';

/** Past this many relations, twins are numbered as they come. Equal steps may then differ, but never the reverse. */
const MAX_COMPARED = 12;

/**
 * Gives different names to relations that are alike on their own, as those of a self join are. Each round singles out
 * the twin whose place in the whole is rarest, so the names do not depend on the order of the relations.
 */
export function tellTwinsApart(given: readonly Hash[], describe: (names: readonly Hash[]) => Hash): readonly Hash[] {
  if (given.length === 1) return given;
  let names = given;
  for (let round = 1; new Set(names).size < names.length; round++) {
    if (names.length > MAX_COMPARED) return names.map(hashPair);
    const options = names.flatMap((name, index, all) => {
      if (all.indexOf(name) === all.lastIndexOf(name)) return [];
      const renamed = all.with(index, hashPair(name, round));
      return { renamed, place: describe(renamed) };
    });
    const peers = (place: Hash): number => options.filter((option) => option.place === place).length;
    names = options.sort((a, b) => peers(a.place) - peers(b.place) || a.place - b.place)[0].renamed;
  }
  return names;
}
