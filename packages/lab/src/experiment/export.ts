import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { costModels } from '@planisphere/cascades';
import { jsonLine } from '../files/json-lines.js';
import { withinLimits } from '../measurement/stopwatch.js';
import type { Arena, SampledPlan } from './arena.js';
import { distinctQuestions, type SurveyedQuery } from './survey.js';

function* subPlanLines({ queries, training, test, truth }: Arena): Generator<string> {
  const [inTraining, inTest] = [training, test].map((part) => new Set(distinctQuestions(part).map(({ id }) => id)));
  for (const { id, kind, sql, tables, predicates } of distinctQuestions(queries)) {
    const rows = truth.rowsOf(id) ?? null;
    yield jsonLine({ id, train: inTraining.has(id), test: inTest.has(id), kind, sql, tables, predicates, rows });
  }
}

/** Each operator comes before its inputs. The times take a run of their own, since profiling slows a plan. */
async function operatorsOf({ db, settings }: Arena, { plan, steps, time }: SampledPlan): Promise<object[]> {
  const run =
    typeof time === 'number' &&
    (await withinLimits(settings.timeoutMs, (signal) => db.run(plan, { signal, profile: true })));
  const profiles = typeof run === 'object' ? run.profile?.nodes : undefined;
  const positions = new Map([...steps.keys()].map((node, position) => [node, position]));
  return [...steps].map(([node, step]) => ({
    operator: step.operator,
    joinType: step.joinType,
    aliases: node.aliases,
    inputs: node.children.map((child) => positions.get(child) ?? positions.get(child.children[0])),
    rows: step.output.rows,
    inputRows: step.inputs.map(({ rows }) => rows),
    tableRows: step.tableRows,
    columns: step.output.columnCount,
    width: step.output.width,
    defaultCost: costModels.default(step),
    producedRows: profiles?.get(node)?.rows,
    ms: profiles?.get(node)?.milliseconds,
  }));
}

async function* planLinesOf(arena: Arena, query: SurveyedQuery): AsyncGenerator<string> {
  const { name, part } = query;
  for (const sampled of await arena.sampledPlansOf(query)) {
    const { id, time } = sampled;
    const outcome = typeof time === 'number' ? { ms: time } : { ms: null, failure: time };
    const operators = await operatorsOf(arena, sampled);
    yield jsonLine({ id, train: part === 'train', test: part === 'test', query: name, ...outcome, operators });
  }
}

async function* planLines(arena: Arena): AsyncGenerator<string> {
  for (const query of arena.queries) yield* planLinesOf(arena, query);
}

/** Writes what a model in another language needs to train and to answer. */
export async function exportTo(folder: string, arena: Arena): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'sub-plans.jsonl'), subPlanLines(arena));
  await writeFile(join(folder, 'plans.jsonl'), planLines(arena));
}
