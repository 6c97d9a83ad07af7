import { type FileTable, nameKey, PlanisphereError, tableOfFile } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import { formatNameOf } from '../formats/formats.js';
import type { JobRunner } from '../jobs/job-runner.js';
import type { StorageOptions } from '../tables/draft.js';
import { bucketsOf } from './buckets.js';
import type { CellCache } from './cell-cache.js';
import { ExternalTable } from './external-table.js';
import { findFiles, type FoundFiles } from './find-files.js';
import { type DescribedFile, matchColumns } from './match-columns.js';
import { folderValues } from './partition-folders.js';
import { dataFiles, type TableOptions, tableOptionsOf } from './table-options.js';
import { newTableState, TableReader, type TableState } from './table-reader.js';

const MAX_KEPT_TABLES = 256;
const FILES_AT_ONCE = 16;

interface KeptTable extends TableState {
  /** Equal for definitions that read files in the same way. */
  readonly signature: string;
  readonly found: readonly StoredFile[];
}

const identityOf = ({ path, version }: StoredFile): string => `${version} ${path}`;

function signatureOf(table: FileTable): string {
  return JSON.stringify(table, (key, value: unknown) => (key === 'span' ? undefined : value));
}

function areSame(before: readonly StoredFile[], now: readonly StoredFile[]): boolean {
  return before.length === now.length && before.every((file, index) => identityOf(file) === identityOf(now[index]));
}

/** A declared table's folder may have no files yet. One file, and whatever `COPY` names, must exist. */
function mayBeEmpty({ name, columns, files }: FileTable, { kind }: FoundFiles): boolean {
  return columns.length > 0 && name !== tableOfFile(files).name && (kind === 'glob' || !formatNameOf(files.path));
}

/** Only the files that are new or changed are read. */
async function describeFiles(
  table: FileTable,
  files: readonly StoredFile[],
  { format, formatOptions, partitioned }: TableOptions,
  earlier: readonly DescribedFile[],
  jobs: JobRunner,
): Promise<DescribedFile[]> {
  const known = new Map(earlier.map(({ file, description }) => [identityOf(file), description]));
  const describe = async (file: StoredFile): Promise<DescribedFile> => {
    const keys = partitioned ? folderValues(file.name).map(({ key }) => nameKey(key)) : [];
    const declared =
      table.columns.length > 0 ? table.columns.filter(({ name }) => !keys.includes(nameKey(name))) : undefined;
    return {
      file,
      description:
        known.get(identityOf(file)) ?? (await format.describe({ file, options: formatOptions, declared, jobs })),
    };
  };
  const described: DescribedFile[] = [];
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    jobs.checkCancelled();
    for (const outcome of await Promise.allSettled(files.slice(start, start + FILES_AT_ONCE).map(describe))) {
      if (outcome.status === 'rejected') throw outcome.reason;
      described.push(outcome.value);
    }
  }
  return described;
}

/** The tables in files that a database has read lately. Each statement checks that their files are still the same. */
export class ExternalTables {
  /** From the least to the most recently used. */
  private readonly kept = new Map<string, KeptTable>();

  constructor(
    private readonly cache: CellCache,
    private readonly options: StorageOptions,
  ) {}

  /** `onChange` is called if the table was opened before, and is no longer what it was. */
  async open(
    table: FileTable,
    partitions: number,
    jobs: JobRunner,
    onChange: (name: string) => void,
  ): Promise<TableReader> {
    const [found, signature] = [await findFiles(table.files.path), `${partitions} ${signatureOf(table)}`];
    const before = this.kept.get(table.name);
    const alike = before?.signature === signature ? before : undefined;
    const state =
      alike && areSame(alike.found, found.files)
        ? alike
        : {
            ...(await this.describe(table, partitions, found, alike?.table.files ?? [], jobs)),
            signature,
            found: found.files,
          };
    if (before && state !== before) onChange(table.name);
    this.kept.delete(table.name);
    this.kept.set(table.name, state);
    for (const name of this.kept.keys()) if (this.kept.size > MAX_KEPT_TABLES) this.kept.delete(name);
    return new TableReader(state, this.cache, jobs, this.options);
  }

  private async describe(
    declared: FileTable,
    partitionCount: number,
    found: FoundFiles,
    earlier: readonly DescribedFile[],
    jobs: JobRunner,
  ): Promise<TableState> {
    const columns = declared.columns.length > 0 ? declared.columns : undefined;
    if (found.files.length === 0 && !mayBeEmpty(declared, found)) {
      const fault = found.kind === 'glob' ? 'no file matches it' : 'there is no such file, or folder with files';
      throw new PlanisphereError('BAD_FILE', `cannot read ${declared.files.path}: ${fault}`);
    }
    const options = await tableOptionsOf(declared.files.options, found);
    const files = dataFiles(found, options.formatName);
    const described = await describeFiles(declared, files, options, earlier, jobs);
    const matched = matchColumns(described, columns, options);
    const buckets = await bucketsOf(found, files, matched.columns);
    const { formatName, trustsStatistics } = options;
    const recipe = {
      declared,
      files: described,
      matched,
      options: { formatName, trustsStatistics },
      buckets,
      partitionCount,
    };
    return newTableState(new ExternalTable(recipe), this.options.cellRows);
  }
}
