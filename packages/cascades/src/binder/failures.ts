import {
  type ErrorCode,
  type Located,
  locateError,
  PlanisphereError,
  type Span,
  suggest,
} from '@planisphere/sql-parser';

export function fail(code: ErrorCode, message: string, { span }: Located): never {
  throw new PlanisphereError(code, message, { span });
}

export function failUnsupported(feature: string, node: Located): never {
  fail('UNSUPPORTED', `${feature} is not supported`, node);
}

/** Fails on a name that is not among the candidates, and suggests the nearest. */
export function failUnknown(
  code: ErrorCode,
  message: string,
  { text, span }: { readonly text: string; readonly span: Span },
  candidates: Iterable<string>,
): never {
  throw new PlanisphereError(code, message, { span, suggestion: suggest(text, candidates) });
}

/** The error at a node, unless it has a place already. Types and functions fail without knowing the SQL text. */
export function placed(error: unknown, { span }: Located): unknown {
  if (!(error instanceof PlanisphereError) || error.span) return error;
  return new PlanisphereError(error.code, error.message, { span, suggestion: error.suggestion });
}

/** Runs a step whose errors belong to a node. */
export function at<Result>(node: Located, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw placed(error, node);
  }
}

/** Runs a step whose errors have spans in the text, and makes them show their place. */
export function located<Result>(sql: string, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw locateError(error, sql);
  }
}
