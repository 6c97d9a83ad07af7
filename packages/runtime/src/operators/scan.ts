import {
  BOOLEAN,
  type Column,
  type PlanNode,
  PlanisphereError,
  ROW_ID,
  type ScanOperator,
} from '@planisphere/cascades';
import type { TableCell } from '../cells/cell.js';
import { isFiled } from '../cells/column-file.js';
import { FileCounts } from '../execution/file-counts.js';
import type { Query } from '../execution/query.js';
import { Pipeline } from '../pipeline/pipeline.js';
import { pruneLayout } from '../sources/layout-pruning.js';
import { type CellSplit, cellsWithKeys, liveSplit, splitOfCell } from '../sources/cell-splits.js';
import { type Piece, rowsIn, type Source, type SourceColumn } from '../sources/source.js';
import { splitsMatching, splitsPassing } from '../sources/split-pruning.js';
import type { SplitTable } from '../sources/split-table.js';
import { streamSource } from '../sources/stream-source.js';
import { shareOf } from '../sources/table-share.js';
import { deletedColumn, rowIdColumn, tableColumn } from '../sources/table-source.js';
import { applyConditions, type Conditions, splitConditions } from './filter/filter.js';
import { allOf, mayPass, range, type RangeTest } from './filter/range-test.js';
import { applyJoinFilters, type JoinFilter, rangesOfFilters } from './join/join-filter.js';

type ScanNode = ScanOperator & PlanNode;

interface Opened extends Conditions {
  readonly source: Source;
  /** Whether rows were left out for a join's keys. */
  readonly skipsForJoins: boolean;
}

/** The cells whose min/max leave room for a row that passes the test. */
function survivingPieces(cells: readonly TableCell[], { reads }: ScanNode, test: RangeTest): Piece[] {
  const positions = new Map(reads.map(({ column, position }) => [column.id, position]));
  return cells.flatMap(({ cell }, segment) => {
    const boundsOf = ({ id }: Column): { min: number; max: number } | undefined => {
      const column = cell.columns[positions.get(id) ?? ROW_ID];
      return column?.kind === 'numbers' ? column : undefined;
    };
    return cell.rowCount > 0 && mayPass(test, boundsOf) ? { segment, start: 0, end: cell.rowCount } : [];
  });
}

/** The scan's conditions, as tests on the raw numbers of its columns where they can be. */
function conditionsOver(node: ScanNode, columns: Source['columns'], rowCount: number): Conditions {
  const layoutOf = ({ id, name }: Column): SourceColumn['layout'] => {
    const column = columns.get(id);
    if (!column) throw new PlanisphereError('INTERNAL', `A scan tests ${name}, which it does not read`);
    return column.layout;
  };
  return splitConditions(node.conditions, { rowCount, layoutOf });
}

function openCells(query: Query, node: ScanNode, cells: readonly TableCell[], filters: readonly JoinFilter[]): Opened {
  const columns = new Map<number, SourceColumn>(
    node.reads.map(({ column, position }) => [
      column.id,
      position === ROW_ID ? rowIdColumn(cells) : tableColumn(cells, position, column.type),
    ]),
  );
  const rowCount = cells.reduce((sum, { cell }) => sum + cell.rowCount, 0);
  const { ranges, others } = conditionsOver(node, columns, rowCount);
  const tests = [ranges];
  if (cells.some(({ live }) => live !== undefined)) {
    const deleted = query.ids.column('deleted', BOOLEAN);
    columns.set(deleted.id, deletedColumn(cells));
    tests.push(range(deleted, 0, 0));
  }
  const pieces = survivingPieces(cells, node, allOf([ranges, ...rangesOfFilters(filters)]));
  const skipsForJoins =
    filters.length > 0 && pieces.length < cells.length && pieces.length < survivingPieces(cells, node, ranges).length;
  return { source: { pieces, columns, memory: [] }, ranges: allOf(tests), others, skipsForJoins };
}

/** Reads only the splits that the conditions and the joins' keys leave. */
async function openSplits(
  query: Query,
  node: ScanNode,
  table: SplitTable,
  partition: number,
  filters: readonly JoinFilter[],
): Promise<Opened> {
  const positions = new Map(node.reads.map(({ column, position }) => [column.id, position]));
  const passing = splitsPassing(
    shareOf(table.partitions, partition, query.partitions, ({ rowCount }) => rowCount),
    node.conditions,
    positions,
  );
  const splits = splitsMatching(passing, filters, positions);
  const skipsForJoins = splits.length < passing.length;
  const rows = await table.open(splits, [...positions.values()]);
  const profile = query.profileOf(node);
  const counts = profile && FileCounts.of(table, profile);
  if (rows.kind === 'held') {
    counts?.add(splits, rows.loaded, rows.bytesRead);
    const opened = openCells(query, node, rows.cells, filters);
    return skipsForJoins ? { ...opened, skipsForJoins } : opened;
  }
  counts?.add([], [], rows.bytesRead);
  const source = streamSource(splits, node.reads, rows, (index, bytes) => {
    rows.onRead(index);
    counts?.add([splits[index]], [splits[index]], bytes);
  });
  return { source, ...conditionsOver(node, source.columns, rowsIn(source.pieces)), skipsForJoins };
}

/** Loads only the cells that may hold a wanted row, or streams them if they do not fit in memory. */
async function openFiled(
  query: Query,
  node: ScanNode,
  cells: readonly TableCell[],
  filters: readonly JoinFilter[],
): Promise<Opened> {
  const { loader, means } = query.cellLoader();
  const request = { ...means, cells, positions: node.reads.map(({ position }) => position) };
  const reads = node.reads.map(({ column }, position) => ({ column, position }));
  const splitsOf = (some: readonly TableCell[]): CellSplit[] => some.map((stored) => splitOfCell(stored, node.reads));
  let skipsForJoins = false;
  if (!loader.isCached(request)) {
    const positions = new Map(reads.map(({ column, position }) => [column.id, position]));
    const passing = splitsPassing(splitsOf(cells), node.conditions, positions).map(({ stored }) => stored);
    request.cells = survivingPieces(passing, node, allOf(rangesOfFilters(filters))).map(
      ({ segment }) => passing[segment],
    );
    skipsForJoins = request.cells.length < passing.length;
  }
  const rows = await loader.open(request);
  if (rows.kind === 'held') {
    const opened = openCells(query, node, rows.cells, filters);
    return skipsForJoins ? { ...opened, skipsForJoins } : opened;
  }
  const source = streamSource(splitsOf(request.cells).map(liveSplit), reads, rows, rows.onRead);
  return { source, ...conditionsOver(node, source.columns, rowsIn(source.pieces)), skipsForJoins };
}

async function open(query: Query, node: ScanNode, partition: number, filters: readonly JoinFilter[]): Promise<Opened> {
  const external = query.splitTable(node.table);
  if (external) return openSplits(query, node, external, partition, filters);
  const { partitions } = await query.table(node.table);
  const [buckets, bucket] = [partitions.length, partition % partitions.length];
  const isReplicated = node.distribution.kind === 'replicated';
  const cells = isReplicated
    ? partitions[0]
    : shareOf(partitions, partition, query.partitions, ({ cell }) => cell.rowCount);
  const { keeps, skipsForJoins } = pruneLayout(node, { bucket, buckets }, filters, query.profileOf(node));
  const kept = cells.filter(({ cell }) => keeps(cell.userPartition));
  const positions = node.reads.map(({ position }) => position);
  const opened = kept.some(({ cell }) => isFiled(cell, positions))
    ? await openFiled(query, node, cellsWithKeys(kept, node), filters)
    : openCells(query, node, kept, filters);
  return skipsForJoins ? { ...opened, skipsForJoins } : opened;
}

/** Starts a pipeline at one partition of a table. */
export async function scan(
  query: Query,
  node: ScanNode,
  partition: number,
  filters: readonly JoinFilter[],
): Promise<Pipeline> {
  const { source, ranges, others, skipsForJoins } = await open(query, node, partition, filters);
  const pipeline = new Pipeline(source, query.uploads);
  if (skipsForJoins) pipeline.filteredBy.push(...filters.map(({ build }) => build));
  const isCopy = node.distribution.kind === 'replicated' && partition > 0;
  const profile = isCopy ? undefined : query.profileOf(node);
  const onDropped =
    profile && ((rows: number) => (profile.rowsFilteredByJoins = (profile.rowsFilteredByJoins ?? 0) + rows));
  await applyJoinFilters(query, pipeline, filters, ranges, onDropped);
  applyConditions(pipeline, others);
  return pipeline;
}
