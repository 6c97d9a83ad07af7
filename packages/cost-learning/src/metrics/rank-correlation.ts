/** Ranks less their mean. Equal values share the mean of their ranks. */
function centredRanks(values: readonly number[]): number[] {
  const first = new Map<number, number>();
  const last = new Map<number, number>();
  Float64Array.from(values)
    .sort()
    .forEach((value, rank) => {
      if (!first.has(value)) first.set(value, rank);
      last.set(value, rank);
    });
  return values.map((value) => ((first.get(value) ?? 0) + (last.get(value) ?? 0) - (values.length - 1)) / 2);
}

function dot(left: readonly number[], right: readonly number[]): number {
  return left.reduce((sum, value, index) => sum + value * right[index], 0);
}

/**
 * Spearman's correlation of predictions with outcomes, from -1 to 1. Predictions that are all equal get 0.
 * It is undefined if the outcomes have no order to find.
 */
export function rankCorrelation(predictions: readonly number[], outcomes: readonly number[]): number | undefined {
  const [predicted, actual] = [predictions, outcomes].map(centredRanks);
  if (dot(actual, actual) === 0) return undefined;
  return dot(predicted, actual) / Math.sqrt(dot(predicted, predicted) * dot(actual, actual)) || 0;
}
