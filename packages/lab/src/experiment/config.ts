import { type CostModel, type CostModelName, costModels } from '@planisphere/cascades';
import { z } from 'zod';
import { BUILT_IN_ESTIMATORS } from './contenders/built-in-estimators.js';
import type { EstimatorMaker } from './contenders/row-estimator.js';

const text = z.string().min(1);

function nameOrFunction<Name extends string, Own>(
  builtIn: Readonly<Record<Name, unknown>>,
): z.ZodCustom<Name | Own, Name | Own> {
  return z.custom<Name | Own>(
    (value) => typeof value === 'function' || (typeof value === 'string' && Object.hasOwn(builtIn, value)),
    {
      error: ({ input }) =>
        `expected a function or one of ${Object.keys(builtIn).join(', ')}, not ${JSON.stringify(input)}`,
    },
  );
}

function atMostOneOf(...fields: string[]): [(value: Readonly<Record<string, unknown>>) => boolean, string] {
  return [
    (value) => fields.filter((field) => value[field] !== undefined).length <= 1,
    `give only one of ${fields.join(', ')}`,
  ];
}

const contender = z
  .strictObject({
    name: text,
    /** A built-in source of row estimates, or a function that makes your own. `histograms` by default. */
    estimator: nameOrFunction<keyof typeof BUILT_IN_ESTIMATORS, EstimatorMaker>(BUILT_IN_ESTIMATORS).optional(),
    /** JSON Lines of `{ id, rows }`, for every sub-plan of the test part. */
    rowsFile: text.optional(),
    /** The URL of a PostgreSQL server that holds the same tables. */
    postgres: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'expected a URL such as postgres://user@host/database')
      .optional(),
    costModel: nameOrFunction<CostModelName, CostModel>(costModels).optional(),
    /** Weights for the default cost model, from `planisphere calibrate --out`. */
    weightsFile: text.optional(),
    /** JSON Lines of `{ id, score }`, for every sampled plan of the test part. Lower is faster. */
    scoresFile: text.optional(),
  })
  .refine(...atMostOneOf('estimator', 'rowsFile', 'postgres', 'scoresFile'))
  .refine(...atMostOneOf('costModel', 'weightsFile', 'scoresFile'));

export const QUERY_FIELDS = { name: text.optional(), sql: text, part: z.enum(['train', 'test']).optional() };

const data = z
  .strictObject({
    /** Generates TPC-H's tables at this scale factor. */
    tpch: z.number().positive().optional(),
    /** A file of `CREATE TABLE` statements. */
    schemaFile: text.optional(),
    /** A folder with a `.csv` file named after each table of `schemaFile`. */
    csvFolder: text.optional(),
    /** Options for the `COPY` of those files, such as `NULL 'NA'`. */
    copyOptions: text.optional(),
    /** Statements to run last. */
    sql: text.optional(),
  })
  .refine(({ tpch, schemaFile, sql }) => (tpch ?? schemaFile ?? sql) !== undefined, 'give tpch, schemaFile or sql')
  .refine(({ csvFolder, schemaFile }) => !csvFolder || schemaFile, 'csvFolder needs schemaFile');

const workload = z.strictObject({
  queries: z
    .array(
      z.preprocess(
        (entry: string | z.input<z.ZodObject<typeof QUERY_FIELDS>>) =>
          typeof entry === 'string' ? { sql: entry } : entry,
        z.strictObject(QUERY_FIELDS),
      ),
    )
    .default([]),
  /** More queries: JSON Lines, an SQL script, or a folder of scripts. */
  file: text.optional(),
  /** Of the queries that name no part, the share that the seed picks for the test. */
  testShare: z.number().min(0).max(1).default(0.5),
});

export const CONFIG = z
  .strictObject({
    title: text.default('Experiment'),
    /** Decides the split, the order of training and the sampled plans. */
    seed: z.int().default(1),
    data,
    workload,
    /** A name alone is that built-in estimator. */
    contenders: z
      .array(
        z.preprocess(
          (entry: keyof typeof BUILT_IN_ESTIMATORS | z.input<typeof contender>) =>
            typeof entry === 'string' ? { name: entry, estimator: entry } : entry,
          contender,
        ),
      )
      .min(1)
      .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, 'two have the same name'),
    /** A JSON Lines file of `{ id, rows }`. Counts that it lacks are computed and added to it. */
    trueCounts: text.optional(),
    /** How often each plan is run, for the least of its times. With 0, only estimates are compared. */
    runs: z.int().min(0).max(1000).default(3),
    /** The plans to draw and time for each query, to compare cost with time. */
    sampledPlans: z.int().min(0).max(10_000).default(0),
    timeoutMs: z
      .int()
      .min(1)
      .max(2 ** 31 - 1)
      .default(10_000),
    threads: z.int().min(1).default(1),
    sampleRows: z.int().min(0).optional(),
  })
  .refine(({ runs, sampledPlans }) => runs > 0 || sampledPlans === 0, {
    path: ['runs'],
    error: 'must be above 0 to time sampledPlans',
  })
  .refine(({ contenders, sampledPlans }) => sampledPlans > 0 || contenders.every(({ scoresFile }) => !scoresFile), {
    path: ['sampledPlans'],
    error: 'must be above 0 for a scoresFile',
  });

/** An experiment: data, a workload and the contenders. */
export type ExperimentConfig = z.input<typeof CONFIG>;

/** A config that has been checked, with its defaults filled in. */
export type Settings = z.output<typeof CONFIG>;
