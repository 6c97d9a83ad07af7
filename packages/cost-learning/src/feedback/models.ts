/** An observed step near the one to estimate, which lies at the origin. */
export interface Neighbour {
  /** Its position: one number for each constant and each simple test. */
  readonly offsets: readonly number[];
  readonly distance: number;
  readonly rows: number;
  /** The logarithm of its true rows over those that were expected of it. */
  readonly value: number;
}

/** Gives the value at the origin from at least one neighbour, the nearest first. */
export type SimilarityModel = (neighbours: readonly Neighbour[]) => number;

/** How steeply the value is expected to change along an axis, as a variance. */
const SLOPE_VARIANCE = 1;
/** How far a neighbour at distance 1 is expected to lie from the trend, as a variance. */
const CURVE_VARIANCE = 0.15;

/** How little a neighbour says: the more the farther it is, and the fewer its rows. */
function noiseOf({ distance, rows }: Neighbour): number {
  return CURVE_VARIANCE * distance ** 2 + 0.25 / (rows + 0.1) + 1e-6;
}

/** Solves a positive definite system in place. */
function solve(matrix: number[][], values: number[]): number[] {
  matrix.forEach((pivotRow, pivot) => {
    matrix.forEach((row, index) => {
      if (index === pivot) return;
      const factor = row[pivot] / pivotRow[pivot];
      for (let column = pivot; column < row.length; column++) row[column] -= factor * pivotRow[column];
      values[index] -= factor * values[pivot];
    });
  });
  return values.map((value, index) => value / matrix[index][index]);
}

/**
 * Distance-weighted regression. It fits a plane through the neighbours, so it interpolates between those that bracket
 * a constant where a plain average would lean towards the side that has more.
 */
export const weightedNeighbours: SimilarityModel = (neighbours) => {
  const covariances = neighbours.map((a) =>
    neighbours.map((b) => {
      const alongTrend = a.offsets.reduce((sum, offset, axis) => sum + offset * b.offsets[axis], 0);
      return SLOPE_VARIANCE * alongTrend + (a === b ? noiseOf(a) : 0);
    }),
  );
  const weights = solve(
    covariances,
    neighbours.map(() => 1),
  );
  const total = weights.reduce((sum, weight) => sum + weight);
  return neighbours.reduce((sum, { value }, index) => sum + (value * weights[index]) / total, 0);
};

/** The baseline: the vote of the `k` nearest neighbours, by the `ml-knn` package, which this loads. */
export async function mlKnnModel(k = 3): Promise<SimilarityModel> {
  const { default: Classifier } = await import('ml-knn');
  return (neighbours) => {
    // It needs at least one axis.
    const points = neighbours.map(({ offsets }) => [0, ...offsets]);
    const classifier = new Classifier(points, [...neighbours.keys()], { k: Math.min(k, neighbours.length) });
    return neighbours[classifier.predict(points[0].map(() => 0))].value;
  };
}
