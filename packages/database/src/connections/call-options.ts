import {
  FLAG,
  OPTIMIZER_RULES,
  type OptimizerOptions,
  type OptionRules,
  TEXT_RULE,
  wholeNumber,
} from '../settings/settings.js';

/** For `connect`. */
export interface ConnectionOptions {
  /** Chooses the workload group, and so the resource pool. */
  readonly applicationName?: string | undefined;
}

/** For one call. The optimizer's options and the application's name take the place of the connection's. */
export interface QueryOptions extends OptimizerOptions, ConnectionOptions {
  /** Stops the statement, which then rejects with the code `CANCELLED` and changes nothing. */
  readonly signal?: AbortSignal | undefined;
  /** Asks for `Result.profile`. */
  readonly profile?: boolean | undefined;
}

/** For a job's tasks. */
export interface TaskOptions {
  readonly signal?: AbortSignal | undefined;
  /** Called as each task ends well, with its position. */
  readonly onTaskDone?: ((index: number) => void) | undefined;
}

/** For `transaction`. */
export interface TransactionOptions {
  /** How many more times the function is called after a `TRANSACTION_CONFLICT`. 0 by default. */
  readonly retries?: number | undefined;
}

export const CONNECTION_RULES: OptionRules<ConnectionOptions> = { applicationName: TEXT_RULE };

export const QUERY_RULES: OptionRules<QueryOptions> = {
  signal: { expected: 'an AbortSignal', accepts: (value) => value instanceof AbortSignal },
  profile: FLAG,
  ...CONNECTION_RULES,
  ...OPTIMIZER_RULES,
};

export const TRANSACTION_RULES: OptionRules<TransactionOptions> = { retries: wholeNumber(0, Infinity) };
