import { type DataType, isIntegerType, nameKey } from '@planisphere/cascades';
import type { FileColumn, FileDescription, Split, SplitColumn } from '../formats/file-format.js';
import type { Chunk } from './chunks.js';
import { HAS_YEAR_LAST } from './date-evidence.js';
import { type Conventions, type Evidence, inferColumns, isText, NO_EVIDENCE } from './evidence.js';
import type { TextSource } from './scan-chunk.js';
import type { Spelling } from './spelling.js';
import type { ChunkSurvey } from './survey-chunk.js';
import type { FileSurvey } from './survey-file.js';
import { isSeekable } from './text-file.js';
import type { TextLayout } from './text-layout.js';

export interface SurveyedText {
  readonly source: TextSource;
  readonly survey: FileSurvey;
  readonly conventions: Conventions;
  /** For each column, its key in the survey and its name. */
  readonly keys: readonly string[];
  readonly names: readonly string[];
}

function rangeOf(evidence: Evidence, type: DataType, { dayFirst }: Spelling): SplitColumn {
  const dates = dayFirst === false ? evidence.monthFirst : evidence.dayFirst;
  // A range in a guessed order would let a scan skip the dates that it must refuse.
  if (dates && dates.traits & HAS_YEAR_LAST && dayFirst === undefined) return {};
  const { min, max } = (isIntegerType(type) ? evidence.point : type.kind === 'date' ? dates : undefined) ?? {};
  return Number.isFinite(min) && Number.isFinite(max) ? { min, max } : {};
}

function statisticsOf(evidence: Evidence, rowCount: number, type: DataType, spelling: Spelling): SplitColumn {
  if (isText(evidence)) return {};
  const nullCount = evidence.hasNullsThatAreText ? undefined : rowCount - evidence.valueCount;
  return { ...rangeOf(evidence, type, spelling), nullCount };
}

/** A column that the table declares is read straight as that type. */
export function describeText(
  { source, survey, conventions, keys, names }: SurveyedText,
  declared: readonly FileColumn[] = [],
): FileDescription<TextLayout, Chunk> {
  const types = new Map(declared.map(({ name, type }) => [nameKey(name), type]));
  const inferred = inferColumns(
    keys.map((key) => survey.evidence.get(key) ?? NO_EVIDENCE),
    conventions,
  );
  const columns = inferred.map(({ type }, i) => ({ name: names[i], type: types.get(nameKey(names[i])) ?? type }));
  const spellings = inferred.map(({ spelling }) => spelling);
  const splitOf = ({ start, next, rowCount, evidence }: ChunkSurvey): Split<Chunk> => ({
    rowCount,
    bytes: isSeekable(source.file) ? next - start : source.file.stored.size,
    columns: keys.map((key, i) =>
      statisticsOf(evidence.get(key) ?? NO_EVIDENCE, rowCount, columns[i].type, spellings[i]),
    ),
    place: { start, end: next, certain: true },
  });
  return { columns, splits: survey.chunks.map(splitOf), layout: { ...source, names, spellings } };
}
