import { setImmediate } from 'node:timers/promises';
import type { TextData } from '@planisphere/database';
import { type Phrase, SENTENCES, SPELLINGS, WORD_LENGTHS, WORD_ROOM } from './grammar.js';
import { RandomStream } from './random.js';

/** Every comment is a slice of one pseudo-English text of this many bytes. */
export const TEXT_LENGTH = 300 * 2 ** 20;

/** That text in shared memory. With one byte for each word, it takes a fifth of the room. */
export interface TextPool {
  readonly words: Uint8Array;
  /** For every 64th byte of the text: the position of the word that covers it, then 5 bits for its place in that word. */
  readonly landmarks: Int32Array;
}

const SEED = 933588178;
const LANDMARK_BITS = 6;
const LANDMARK_SPACING = 1 << LANDMARK_BITS;
const PLACE_BITS = 5;
const PLACE_MASK = (1 << PLACE_BITS) - 1;
/** Words average over seven bytes with their space. */
const WORD_CAPACITY = TEXT_LENGTH / 6;
/** The last sentence runs past the end. */
const LANDMARK_CAPACITY = TEXT_LENGTH / LANDMARK_SPACING + 16;
const BYTES_BETWEEN_PAUSES = 2 ** 21;

class PoolWriter {
  readonly words = new Uint8Array(new SharedArrayBuffer(WORD_CAPACITY));
  readonly landmarks = new Int32Array(new SharedArrayBuffer(4 * LANDMARK_CAPACITY));
  private readonly random = new RandomStream(SEED);
  private wordCount = 0;
  private landmarkCount = 0;
  /** The space that the first word brings is not part of the text. */
  private length = -1;

  writeUpTo(length: number): void {
    while (this.length < length) {
      for (const phrase of this.random.pick(SENTENCES)) this.writePhrase(phrase);
    }
  }

  private writePhrase(forms: Phrase): void {
    const form = forms.length === 1 ? forms[0] : this.random.pick(forms);
    for (const choices of form) this.writeWord(choices[this.random.below(choices.length)]);
  }

  private writeWord(word: number): void {
    const place = (this.landmarkCount << LANDMARK_BITS) - this.length;
    if (place < WORD_LENGTHS[word]) this.landmarks[this.landmarkCount++] = (this.wordCount << PLACE_BITS) | place;
    this.words[this.wordCount++] = word;
    this.length += WORD_LENGTHS[word];
  }
}

async function writePool(): Promise<TextPool> {
  const writer = new PoolWriter();
  for (let length = BYTES_BETWEEN_PAUSES; length <= TEXT_LENGTH; length += BYTES_BETWEEN_PAUSES) {
    writer.writeUpTo(length);
    await setImmediate();
  }
  return { words: writer.words, landmarks: writer.landmarks };
}

let cached: WeakRef<Promise<TextPool>> | undefined;

/** The pool is the same at every scale, so it is kept until the garbage collector wants its memory. */
export function textPool(): Promise<TextPool> {
  const pool = cached?.deref() ?? writePool();
  cached = new WeakRef(pool);
  return pool;
}

/** Finds the word that covers each of these bytes, and gives its position and the byte's place as a landmark does. */
function locate({ words, landmarks }: TextPool, starts: Int32Array): Int32Array {
  const lengths = WORD_LENGTHS;
  const found = new Int32Array(starts.length);
  const firstWords = new Uint8Array(starts.length);
  // These two loops do nothing but miss the cache, which lets the processor overlap the misses.
  for (let row = 0; row < starts.length; row++) found[row] = landmarks[starts[row] >> LANDMARK_BITS];
  for (let row = 0; row < starts.length; row++) firstWords[row] = words[found[row] >>> PLACE_BITS];
  for (let row = 0; row < starts.length; row++) {
    let position = found[row] >>> PLACE_BITS;
    let place = (found[row] & PLACE_MASK) + (starts[row] & (LANDMARK_SPACING - 1));
    for (let word = firstWords[row]; place >= lengths[word]; word = words[++position]) place -= lengths[word];
    found[row] = (position << PLACE_BITS) | place;
  }
  return found;
}

/** A column whose row `i` is the text from byte `starts[i]`, as long as `offsets` says. */
export function sliceText(pool: TextPool, starts: Int32Array, offsets: Int32Array): TextData {
  const [words, lengths, spellings] = [pool.words, WORD_LENGTHS, SPELLINGS];
  const found = locate(pool, starts);
  const bytes = new Uint8Array(offsets[starts.length] + WORD_ROOM);
  const output = new DataView(bytes.buffer);
  for (let row = 0; row < starts.length; row++) {
    let position = found[row] >>> PLACE_BITS;
    let place = found[row] & PLACE_MASK;
    // Each word is copied with all its room, and the next word or row overwrites the excess.
    for (let target = offsets[row], end = offsets[row + 1]; target < end; place = 0) {
      const word = words[position++];
      const source = word * WORD_ROOM + place;
      output.setFloat64(target, spellings.getFloat64(source, true), true);
      output.setFloat64(target + 8, spellings.getFloat64(source + 8, true), true);
      output.setFloat64(target + 16, spellings.getFloat64(source + 16, true), true);
      target += lengths[word] - place;
    }
  }
  return { kind: 'text', offsets, bytes: bytes.subarray(0, offsets[starts.length]) };
}
