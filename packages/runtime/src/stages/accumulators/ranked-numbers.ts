/** A range this short is sorted by insertion. */
const SHORT_RANGE = 16;
/** Whoever asks for more ranks than this probably wants all. */
const MAX_SELECTIONS = 2;

function insertionSort(numbers: Float64Array, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const value = numbers[next];
    let at = next;
    for (; at > start && numbers[at - 1] > value; at--) numbers[at] = numbers[at - 1];
    numbers[at] = value;
  }
}

/** Moves the numbers below `pivot`, and those equal to it if `orEqual`, to the front, without a branch on them. */
function partition(numbers: Float64Array, start: number, end: number, pivot: number, orEqual: boolean): number {
  let front = start;
  for (let at = start; at < end; at++) {
    const value = numbers[at];
    numbers[at] = numbers[front];
    numbers[front] = value;
    front += orEqual ? +(value <= pivot) : +(value < pivot);
  }
  return front;
}

/** Puts at `place` the number that sorting would. The pivots are random, so no order of the numbers is slow. */
function select(numbers: Float64Array, start: number, end: number, place: number): void {
  while (end - start > SHORT_RANGE) {
    const pivot = numbers[start + Math.floor(Math.random() * (end - start))];
    const below = partition(numbers, start, end, pivot, false);
    if (place < below) end = below;
    else if (below > start) start = below;
    else if ((start = partition(numbers, start, end, pivot, true)) > place) return;
  }
  insertionSort(numbers, start, end);
}

/** A range of numbers by rank, with NaN last. It reorders them only as far as the ranks that are asked for need. */
export class RankedNumbers {
  readonly length: number;
  private readonly firstNaN: number;
  private selections = 0;
  private isSorted = false;

  constructor(
    private readonly numbers: Float64Array,
    private readonly start: number,
    end: number,
  ) {
    this.length = end - start;
    this.firstNaN = partition(numbers, start, end, Infinity, true);
  }

  at(rank: number): number {
    const { numbers, start, firstNaN } = this;
    if (!this.isSorted && start + rank < firstNaN) {
      const sortsAll = this.length > SHORT_RANGE && ++this.selections > MAX_SELECTIONS;
      if (sortsAll) numbers.subarray(start, firstNaN).sort();
      else select(numbers, start, firstNaN, start + rank);
      this.isSorted = sortsAll || this.length <= SHORT_RANGE;
    }
    return numbers[start + rank];
  }
}
