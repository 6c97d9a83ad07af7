import {
  BOOLEAN,
  type Catalog,
  parseValue,
  type Plan,
  PlanisphereError,
  type PlanNode,
  renderPlan,
  suggest,
} from '@planisphere/cascades';
import { planTasks, renderTasks } from '@planisphere/distributed';
import type { FileProfile, NodeProfile, Profile, Pruned } from '@planisphere/runtime';
import type { Option } from '@planisphere/sql-parser';

const OPTION_NAMES = ['analyze', 'code', 'format', 'tasks', 'verbose'];

export interface ExplainOptions {
  /** Runs the statement, and shows what happened at each node. */
  readonly analyze: boolean;
  /** Runs the query, and shows the code that was generated for it. */
  readonly code: boolean;
  /** Shows the plan as the templates of its tasks. */
  readonly tasks: boolean;
  /** Shows the columns of each node. */
  readonly verbose: boolean;
  readonly json: boolean;
}

/** A run of a plan. */
export interface Measurement {
  readonly catalog: Catalog;
  readonly profile: Profile | undefined;
  readonly planningMs: number;
  readonly executionMs: number;
  /** Whether the tasks' outputs were files, because the query did not fit in memory. */
  readonly onDisk?: boolean | undefined;
}

export function explainOptionsOf(options: readonly Option[]): ExplainOptions {
  for (const { name, value, span } of options) {
    if (!OPTION_NAMES.includes(name)) {
      const message = `EXPLAIN has no option "${name}"; it has ${OPTION_NAMES.join(', ').toUpperCase()}`;
      throw new PlanisphereError('INVALID_ARGUMENT', message, { span, suggestion: suggest(name, OPTION_NAMES) });
    }
    if (name === 'format' && !/^(text|json)$/i.test(String(value))) {
      throw new PlanisphereError('INVALID_ARGUMENT', 'the FORMAT of EXPLAIN must be text or json', { span });
    }
  }
  const values = new Map(options.map(({ name, value }) => [name, String(value ?? true).toLowerCase()]));
  const isOn = (name: string): boolean => parseValue(values.get(name) ?? 'false', BOOLEAN) === true;
  return {
    analyze: isOn('analyze'),
    code: isOn('code'),
    tasks: isOn('tasks'),
    verbose: isOn('verbose'),
    json: values.get('format') === 'json',
  };
}

function milliseconds(value: number): string {
  return `${value.toFixed(2)} ms`;
}

function describeFiles(files: FileProfile): string {
  const cached = files.splitsCached > 0 ? ` (${files.splitsCached} cached)` : '';
  return [
    `${files.filesRead} files read and ${files.filesSkipped} skipped`,
    `${files.splitsRead} splits read${cached} and ${files.splitsSkipped} skipped`,
    `${files.bytesRead} bytes read and ${files.bytesSkipped} skipped`,
  ].join(', ');
}

function describePruned(what: string, { read, total }: Pruned): string {
  return `${read.length} of ${total} ${what} read`;
}

function describeNode(node: NodeProfile | undefined): string {
  if (!node) return '';
  const facts = [`actual rows ${node.rows}`];
  if (node.rowsFilteredByJoins) facts.push(`${node.rowsFilteredByJoins} dropped by join filters`);
  if (node.buckets) facts.push(describePruned('buckets', node.buckets));
  if (node.userPartitions) facts.push(describePruned('partitions', node.userPartitions));
  if (node.files) facts.push(describeFiles(node.files));
  if (node.movedRows !== undefined) facts.push(`moved ${node.movedRows} rows and ${node.movedBytes ?? 0} bytes`);
  if (node.milliseconds !== undefined) facts.push(milliseconds(node.milliseconds));
  return `[${facts.join(', ')}]`;
}

function asJson(
  plan: Plan,
  { analyze, code, tasks }: ExplainOptions,
  { profile, catalog, ...times }: Measurement,
): string {
  const actuals = new Map<unknown, NodeProfile>(analyze ? profile?.nodes : []);
  const withActuals = (_key: string, value: object): object =>
    actuals.has(value) ? { ...value, actual: actuals.get(value) } : value;
  return JSON.stringify(
    {
      ...plan,
      ...(tasks && planTasks(plan, { catalog }).graph),
      ...(analyze && times),
      ...(code && { code: profile?.code }),
    },
    withActuals,
    2,
  );
}

/** The rows that EXPLAIN gives: one for each line of text, or one that holds all the JSON. */
export function explainPlan(plan: Plan, options: ExplainOptions, measurement: Measurement): string[] {
  if (options.json) return [asJson(plan, options, measurement)];
  const { profile, planningMs, executionMs, onDisk, catalog } = measurement;
  const annotate = (node: PlanNode): string => {
    const columns = options.verbose ? `gives (${node.columns.map(({ name }) => name).join(', ')})` : '';
    return options.analyze ? `${columns} ${describeNode(profile?.nodes.get(node))}`.trim() : columns;
  };
  const sections = [options.tasks ? renderTasks(planTasks(plan, { catalog }), annotate) : renderPlan(plan, annotate)];
  if (onDisk) sections.push(`Ran on disk, as ${plan.partitions} partitions`);
  if (options.analyze)
    sections.push(`Planning: ${milliseconds(planningMs)}`, `Execution: ${milliseconds(executionMs)}`);
  if (options.code) sections.push(...(profile?.code ?? []).map((code, index) => `\n// Pipeline ${index + 1}\n${code}`));
  return sections.join('\n').split('\n');
}
