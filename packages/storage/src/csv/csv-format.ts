import { nameKey, TEXT } from '@planisphere/cascades';
import type { DescribeRequest, FileColumn, FileDescription, FileFormat } from '../formats/file-format.js';
import type { Chunk } from '../text/chunks.js';
import { describeText } from '../text/describe-text.js';
import { locatingFaults } from '../text/locate-fault.js';
import { HEAD_BYTES } from '../text/scan-chunk.js';
import { surveyFile } from '../text/survey-file.js';
import { openTextFile, readWindow } from '../text/text-file.js';
import { distinctNames, readSplit, type TextLayout } from '../text/text-layout.js';
import type { TextWindow } from '../text/text-window.js';
import { declaredLayout } from './declared-layout.js';
import { conventionsOf, type CsvOptions, csvOptionsOf, OPTION_ALIASES, OPTION_NAMES } from './dialect.js';
import { requireClearHeader, type SniffedLayout, sniffLayout } from './sniff.js';

/** Declared columns are found by name if the header has them all or differs in number, and otherwise by position. */
function layoutFor(
  head: TextWindow,
  fileName: string,
  declared: readonly FileColumn[],
  options: CsvOptions,
): SniffedLayout {
  const sniffed = sniffLayout(head, fileName, options);
  const written = new Set(sniffed.names.map(nameKey));
  const namedCount = declared.filter(({ name }) => written.has(nameKey(name))).length;
  if (namedCount === declared.length || (namedCount > 0 && written.size !== declared.length)) {
    return { ...sniffed, syntax: { ...sniffed.syntax, trims: false, quotesNulls: false } };
  }
  const delimiter = sniffed.names.length > 1 ? sniffed.syntax.delimiter : options.delimiter;
  const layout = declaredLayout(head, fileName, declared, { ...options, delimiter });
  return { ...layout, names: layout.order.map((index) => declared[index].name) };
}

async function describe(request: DescribeRequest): Promise<FileDescription<TextLayout, Chunk>> {
  const { file: stored, declared, jobs } = request;
  const options = csvOptionsOf(request.options);
  const file = await openTextFile(stored, options.encoding);
  const head = await readWindow(file, 0, HEAD_BYTES);
  const layout = await locatingFaults(file, [], () =>
    declared
      ? layoutFor(head, stored.name, declared, options)
      : requireClearHeader(head, sniffLayout(head, stored.name, options)),
  );
  const source = { file, syntax: layout.syntax };
  const names = distinctNames(layout.names);
  const conventions = conventionsOf(options, layout.syntax.delimiter);
  const survey = await locatingFaults(file, names, () => surveyFile(source, head, layout.dataStart, conventions, jobs));
  // Delimiters at the end of each line make no columns.
  const isColumn = (name: string, field: number): boolean =>
    field === 0 || name !== '' || (survey.evidence.get(String(field))?.valueCount ?? 0) > 0;
  const keys = Array.from({ length: layout.names.findLastIndex(isColumn) + 1 }, (_, field) => String(field));
  const known = declared ?? (options.allText ? names.map((name) => ({ name, type: TEXT })) : []);
  return describeText({ source, survey, conventions, keys, names }, known);
}

export const csvFormat: FileFormat<TextLayout, Chunk> = {
  optionNames: [...OPTION_NAMES, ...OPTION_ALIASES.keys()],
  parsesText: true,
  describe,
  read: readSplit,
};
