import { MAX_COLUMNS, PlanisphereError } from '@planisphere/cascades';
import { Ascii } from '../text/ascii.js';
import type { DescribeRequest, FileDescription, FileFormat } from '../formats/file-format.js';
import type { Chunk } from '../text/chunks.js';
import { describeText } from '../text/describe-text.js';
import type { Conventions } from '../text/evidence.js';
import { locatingFaults } from '../text/locate-fault.js';
import { HEAD_BYTES } from '../text/scan-chunk.js';
import { type FileSurvey, surveyFile } from '../text/survey-file.js';
import { openTextFile, readWindow } from '../text/text-file.js';
import { distinctNames, readSplit, type TextLayout } from '../text/text-layout.js';
import { TextOptions } from '../text/text-options.js';
import { afterByteOrderMark, type TextWindow } from '../text/text-window.js';
import type { JsonSyntax } from './json-scanner.js';
import { skipSpace } from './json-tokens.js';

const OPTION_NAMES = ['encoding', 'dateformat'];
const NO_ROWS: FileSurvey = { chunks: [], evidence: new Map() };

/** `dataStart` is undefined in a file of nothing, or of an empty array. */
function findFirstObject(head: TextWindow): { inArray: boolean; dataStart: number | undefined } {
  const first = skipSpace(head, afterByteOrderMark(head));
  const isEnd = (at: number): boolean => head.endsFile && skipSpace(head, at) === head.length;
  if (head.bytes[first] !== Ascii.OpenBracket) return { inArray: false, dataStart: isEnd(first) ? undefined : first };
  const element = skipSpace(head, first + 1);
  if (head.bytes[element] === Ascii.CloseBracket && isEnd(element + 1)) return { inArray: true, dataStart: undefined };
  // The scan of a bracket that nothing follows reports it.
  return { inArray: true, dataStart: isEnd(element) ? first : element };
}

async function describe({
  file: stored,
  options: given,
  declared,
  jobs,
}: DescribeRequest): Promise<FileDescription<TextLayout, Chunk>> {
  const options = new TextOptions(given, OPTION_NAMES);
  const conventions: Conventions = { decimalMark: '.', decimalCommas: 'unlikely', dateFormat: options.dateFormat() };
  const file = await openTextFile(stored, options.encoding());
  const head = await readWindow(file, 0, HEAD_BYTES);
  const { inArray, dataStart } = findFirstObject(head);
  const syntax: JsonSyntax = { kind: 'json', inArray, keys: [] };
  const survey = await locatingFaults(file, [], () =>
    dataStart === undefined ? NO_ROWS : surveyFile({ file, syntax }, head, dataStart, conventions, jobs),
  );
  const keys = [...survey.evidence.keys()];
  if (keys.length > MAX_COLUMNS) {
    throw new PlanisphereError('BAD_FILE', `${stored.name}: the objects have more than ${MAX_COLUMNS} different keys`);
  }
  const source = { file, syntax: { ...syntax, keys } };
  return describeText({ source, survey, conventions, keys, names: distinctNames(keys) }, declared);
}

/** Reads JSON Lines, an array of objects, or one object. */
export const jsonFormat: FileFormat<TextLayout, Chunk> = {
  optionNames: OPTION_NAMES,
  parsesText: true,
  describe,
  read: readSplit,
};
