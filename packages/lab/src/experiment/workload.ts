import { readdirSync, statSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { PlanisphereError, splitStatements } from '@planisphere/database';
import { z } from 'zod';
import { readJsonLines, readText } from '../files/read-files.js';
import { randomShare } from '../measurement/digest.js';
import { QUERY_FIELDS, type Settings } from './config.js';

export interface WorkloadQuery {
  readonly name: string;
  readonly sql: string;
  readonly part: 'train' | 'test';
}

type Entry = Settings['workload']['queries'][number];

/** STATS-CEB and its kin put a query's row count before it. */
const LEADING_COUNT = /^\d+\|\|(?=select\b)/gim;
const QUERY_START = /^(\(|select\b|with\b)/i;

function scriptEntries(path: string): Entry[] {
  const statements = splitStatements(readText(path).replace(LEADING_COUNT, ''));
  const { name } = parse(path);
  return statements.map((sql, index) => ({ sql, name: statements.length > 1 ? `${name}-${index + 1}` : name }));
}

function fileEntries(path: string): Entry[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    return /\.(jsonl|ndjson)$/i.test(path) ? readJsonLines(path, z.object(QUERY_FIELDS)) : scriptEntries(path);
  }
  const scripts = readdirSync(path).filter((file) => /\.sql$/i.test(file));
  // A benchmark keeps its schema and indexes beside its queries.
  return scripts
    .sort(new Intl.Collator('en', { numeric: true }).compare)
    .flatMap((file) => scriptEntries(join(path, file)))
    .filter(({ sql }) => QUERY_START.test(sql));
}

export function inSeededOrder<Query extends { readonly name: string }>(
  queries: readonly Query[],
  seed: number,
): Query[] {
  return queries
    .map((query) => ({ query, place: randomShare(seed, query.name) }))
    .sort((left, right) => left.place - right.place)
    .map(({ query }) => query);
}

export function readWorkload({ workload, seed }: Settings, folder: string): WorkloadQuery[] {
  const entries = [...workload.queries, ...(workload.file ? fileEntries(resolve(folder, workload.file)) : [])];
  const named = entries.map(({ name, sql, part }, index) => ({ name: name ?? `q${index + 1}`, sql, part }));
  const names = new Set<string>();
  const repeated = named.find(({ name }) => names.size === names.add(name).size);
  if (repeated) throw new PlanisphereError('INVALID_ARGUMENT', `workload: two queries are named "${repeated.name}"`);

  const undecided = inSeededOrder(
    named.filter(({ part }) => !part),
    seed,
  );
  const tested = new Set(undecided.slice(0, Math.ceil(undecided.length * workload.testShare)));
  const queries = named.map((query): WorkloadQuery => ({
    ...query,
    part: query.part ?? (tested.has(query) ? 'test' : 'train'),
  }));
  if (queries.some(({ part }) => part === 'test')) return queries;
  throw new PlanisphereError('INVALID_ARGUMENT', 'workload: no query is in the test part');
}
