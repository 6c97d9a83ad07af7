/** A 53-bit digest. Two different things share one about once in 9 × 10^15 pairs. */
export type Hash = number;

const WORD = 2 ** 32;
/** So few are sorted faster by insertion than through a comparator. */
const FEW_ITEMS = 16;

function scramble(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function fold(high: number, low: number): Hash {
  const mixed = scramble(low + scramble(high));
  return (scramble(high ^ mixed) >>> 11) * WORD + (mixed >>> 0);
}

export function hashText(text: string): Hash {
  let high = 0x243f6a88;
  let low = 0x13198a2e;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    high = Math.imul(high ^ code, 0x9e3779b1) ^ (low >>> 15);
    low = Math.imul(low ^ code, 0x5f356495) ^ (high >>> 13);
  }
  return fold(high, low);
}

/** Of two safe integers, in this order. */
export function hashPair(first: Hash, second: Hash): Hash {
  const low = scramble((first | 0) + 0x7f4a7c15);
  const high = scramble(((first / WORD) | 0) ^ low);
  return fold(high ^ Math.imul((second / WORD) | 0, 0x9e3779b1), (low + scramble(high)) ^ (second | 0));
}

export function hashList(items: readonly Hash[]): Hash {
  return items.reduce(hashPair, items.length);
}

/** The same for any order of the items, which it sorts in place. */
export function hashBag(items: Hash[]): Hash {
  if (items.length > FEW_ITEMS) return hashList(items.sort((a, b) => a - b));
  for (let next = 1; next < items.length; next++) {
    const item = items[next];
    let place = next;
    for (; place > 0 && items[place - 1] > item; place--) items[place] = items[place - 1];
    items[place] = item;
  }
  return hashList(items);
}
