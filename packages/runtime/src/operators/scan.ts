import {
  BOOLEAN,
  type Column,
  type PlanNode,
  PlanisphereError,
  ROW_ID,
  type ScanOperator,
} from '@planisphere/cascades';
import type { TableCell } from '../cells/cell.js';
import type { Query } from '../execution/query.js';
import { Pipeline } from '../pipeline/pipeline.js';
import { type Piece, type SourceColumn } from '../sources/source.js';
import { deletedColumn, rowIdColumn, tableColumn } from '../sources/table-source.js';
import { applyConditions, splitConditions } from './filter/filter.js';
import { allOf, mayPass, range, type RangeTest } from './filter/range-test.js';
import { applyJoinFilters, type JoinFilter, rangesOfFilters } from './join/join-filter.js';

type ScanNode = ScanOperator & PlanNode;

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

/** Starts a pipeline at one partition of a table. */
export async function scan(
  query: Query,
  node: ScanNode,
  partition: number,
  filters: readonly JoinFilter[],
): Promise<Pipeline> {
  const { partitions } = await query.table(node.table);
  const cells = partitions[partitions.length === 1 ? 0 : partition];
  const columns = new Map<number, SourceColumn>(
    node.reads.map(({ column, position }) => [
      column.id,
      position === ROW_ID ? rowIdColumn(cells) : tableColumn(cells, position, column.type),
    ]),
  );
  const layoutOf = ({ id, name }: Column): SourceColumn['layout'] => {
    const column = columns.get(id);
    if (!column) throw new PlanisphereError('INTERNAL', `A scan tests ${name}, which it does not read`);
    return column.layout;
  };
  const rowCount = cells.reduce((sum, { cell }) => sum + cell.rowCount, 0);
  const { ranges, others } = splitConditions(node.conditions, { rowCount, layoutOf });
  const tests = [ranges];
  if (cells.some(({ live }) => live !== undefined)) {
    const deleted = query.ids.column('deleted', BOOLEAN);
    columns.set(deleted.id, deletedColumn(cells));
    tests.push(range(deleted, 0, 0));
  }
  const pieces = survivingPieces(cells, node, allOf([ranges, ...rangesOfFilters(filters)]));
  const pipeline = new Pipeline({ pieces, columns, memory: [] }, query.uploads);
  if (filters.length > 0 && pieces.length < cells.length && pieces.length < survivingPieces(cells, node, ranges).length)
    pipeline.filteredBy.push(...filters.map(({ build }) => build));
  const isCopy = node.distribution.kind === 'replicated' && partition > 0;
  const profile = isCopy ? undefined : query.profileOf(node);
  const onDropped =
    profile && ((rows: number) => (profile.rowsFilteredByJoins = (profile.rowsFilteredByJoins ?? 0) + rows));
  await applyJoinFilters(query, pipeline, filters, allOf(tests), onDropped);
  applyConditions(pipeline, others);
  return pipeline;
}
