import { evaluateConstant, type Plan, type ValuesOperator } from '@planisphere/cascades';
import type { EmbeddedExecution } from '@planisphere/distributed';
import { columnFromValues } from '@planisphere/runtime';

/** The rows of a plan that only lists them, as that of `INSERT ... VALUES` does. They need no task or pipeline. */
export async function listedRows(plan: Plan, { defines, rows }: ValuesOperator): Promise<EmbeddedExecution> {
  const columns = plan.outputs.map(({ column: { id, type } }) => {
    const position = defines.findIndex((defined) => defined.id === id);
    const values = rows.map((row) => evaluateConstant(row[position]));
    return columnFromValues(values, type);
  });
  return { plan, batches: [{ rowCount: rows.length, columns }], onDisk: false };
}
