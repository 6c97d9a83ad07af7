import { nameKey, PlanisphereError } from '@planisphere/cascades';
import type { DescribeRequest, FileColumn, FileDescription, FileFormat } from '../formats/file-format.js';
import type { Chunk } from '../text/chunks.js';
import { inferColumns, NO_EVIDENCE } from '../text/evidence.js';
import { locatingFaults } from '../text/locate-fault.js';
import { HEAD_BYTES } from '../text/scan-chunk.js';
import { surveyFile } from '../text/survey-file.js';
import { openTextFile, readWindow } from '../text/text-file.js';
import { distinctNames, readSplit, type TextLayout, withDeclaredTypes } from '../text/text-layout.js';
import type { TextWindow } from '../text/text-window.js';
import { declaredLayout } from './declared-layout.js';
import { conventionsOf, type CsvOptions, csvOptionsOf, OPTION_ALIASES, OPTION_NAMES } from './dialect.js';
import { type SniffedLayout, sniffLayout } from './sniff.js';

/** Declared columns are found by name if the header has most of them, and otherwise by position. */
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
    return { ...sniffed, syntax: { ...sniffed.syntax, trims: false } };
  }
  const delimiter = sniffed.names.length > 1 ? sniffed.syntax.delimiter : options.delimiter;
  const layout = declaredLayout(head, fileName, declared, { ...options, delimiter });
  return { ...layout, names: layout.order.map((index) => declared[index].name) };
}

async function describe({
  file: stored,
  options: given,
  declared,
  jobs,
}: DescribeRequest): Promise<FileDescription<TextLayout, Chunk>> {
  const options = csvOptionsOf(given);
  const file = await openTextFile(stored, options.encoding);
  const head = await readWindow(file, 0, HEAD_BYTES);
  const {
    syntax,
    dataStart,
    names: written,
  } = await locatingFaults(file, [], () =>
    declared ? layoutFor(head, stored.name, declared, options) : sniffLayout(head, stored.name, options),
  );
  if (written.length === 0) throw new PlanisphereError('BAD_FILE', `${stored.name} is empty, so it has no columns`);
  const names = distinctNames(written);
  const conventions = conventionsOf(options, syntax.delimiter);
  const survey = await locatingFaults(file, names, () =>
    surveyFile({ file, syntax }, { head, dataStart }, conventions, jobs),
  );
  const evidence = names.map((_, field) => survey.evidence.get(String(field)) ?? NO_EVIDENCE);
  // Delimiters at the end of each line make no columns.
  while (evidence.length > 1 && written[evidence.length - 1] === '' && evidence.at(-1)?.valueCount === 0)
    evidence.pop();
  const inferred = inferColumns(evidence, conventions);
  return {
    columns: withDeclaredTypes(
      inferred.map(({ type }, field) => ({ name: names[field], type })),
      declared,
    ),
    splits: survey.splits,
    layout: { file, syntax, names, spellings: inferred.map(({ spelling }) => spelling) },
  };
}

export const csvFormat: FileFormat<TextLayout, Chunk> = {
  optionNames: [...OPTION_NAMES, ...OPTION_ALIASES.keys()],
  parsesText: true,
  describe,
  read: readSplit,
};
