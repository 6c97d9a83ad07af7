import { ADJECTIVES, ADVERBS, AUXILIARIES, NOUNS, PREPOSITIONS, TERMINATORS, VERBS } from './word-lists.js';

/** The forms of a phrase, each as often as its weight. A form lists, for each of its words, the ids to choose from. */
export type Phrase = readonly (readonly Uint8Array[])[];

/** The bytes that `SPELLINGS` has for each word. */
export const WORD_ROOM = 24;

const vocabulary: string[] = [];

function wordIds(words: readonly string[], spell = (word: string): string => ` ${word}`): Uint8Array {
  const spellings = words.map(spell);
  vocabulary.push(...new Set(spellings));
  return Uint8Array.from(spellings, (spelling) => vocabulary.indexOf(spelling));
}

function weighted<Form>(...forms: [weight: number, form: Form][]): Form[] {
  return forms.flatMap(([weight, form]) => Array<Form>(weight).fill(form));
}

// A word brings the space before it, so punctuation is a word without one.
const noun = wordIds(NOUNS);
const verb = wordIds(VERBS);
const adjective = wordIds(ADJECTIVES);
const adjectiveAndComma = wordIds(ADJECTIVES, (word) => ` ${word},`);
const adverb = wordIds(ADVERBS);
const auxiliary = wordIds(AUXILIARIES);
const preposition: Phrase = [[wordIds(PREPOSITIONS, (word) => ` ${word} the`)]];
const terminator: Phrase = [[wordIds(TERMINATORS, (mark) => mark)]];

const nounPhrase = weighted(
  [10, [noun]],
  [20, [adjective, noun]],
  [10, [adjectiveAndComma, adjective, noun]],
  [50, [adverb, adjective, noun]],
);

const verbPhrase = weighted([30, [verb]], [1, [auxiliary, verb]], [40, [verb, adverb]], [1, [auxiliary, verb, adverb]]);

export const SENTENCES = weighted<readonly Phrase[]>(
  [3, [nounPhrase, verbPhrase, terminator]],
  [3, [nounPhrase, verbPhrase, preposition, nounPhrase, terminator]],
  [3, [nounPhrase, verbPhrase, nounPhrase, terminator]],
  [1, [nounPhrase, preposition, nounPhrase, verbPhrase, nounPhrase, terminator]],
  [1, [nounPhrase, preposition, nounPhrase, verbPhrase, preposition, nounPhrase, terminator]],
);

export const WORD_LENGTHS = Uint8Array.from(vocabulary, (word) => word.length);

/** Ends in one empty word, so that `WORD_ROOM` bytes can be read from any letter of any word. */
export const SPELLINGS = new DataView(
  new TextEncoder().encode([...vocabulary, ''].map((word) => word.padEnd(WORD_ROOM)).join('')).buffer,
);
