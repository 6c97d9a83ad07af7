import {
  type CostStep,
  type CostWeights,
  DEFAULT_WEIGHTS,
  PlanisphereError,
  timeModel,
  WEIGHT_NAMES,
} from '@planisphere/cascades';

/** One measured run of a plan. */
export interface TimedPlan {
  /** Its operators, from `PlanSpace.stepsOf`. */
  readonly steps: readonly CostStep[];
  readonly nanoseconds: number;
}

/** The outcome of `fitWeights`. */
export interface WeightFit {
  readonly weights: CostWeights;
  /** What it takes to start an operator, whatever its rows. The cost model leaves it out, so it is fitted apart. */
  readonly startUpNanoseconds: number;
}

const FIRST_START_UP_NANOSECONDS = 100_000;
/** How firmly weights keep their starting ratios. It decides those that the plans say little about. */
const STIFFNESS = 0.3;
const ROUNDS = 40;
/** The most that a weight's logarithm moves in a round. */
const MAX_MOVE = 0.5;

function weightsFrom(weightAt: (position: number) => number): CostWeights {
  return {
    ...DEFAULT_WEIGHTS,
    ...Object.fromEntries(WEIGHT_NAMES.map((name, position) => [name, weightAt(position)])),
  };
}

/** The part of the operators' cost that no weight scales, and then what each weight is multiplied by. */
function amountsOf(steps: readonly CostStep[]): { fixed: number; amounts: number[] } {
  const costWithOnly = (chosen: number): number => {
    const model = timeModel(weightsFrom((position) => Number(position === chosen)));
    return steps.reduce((sum, step) => sum + model(step), 0);
  };
  const fixed = costWithOnly(-1);
  return { fixed, amounts: WEIGHT_NAMES.map((_, position) => costWithOnly(position) - fixed) };
}

/**
 * The weights under which the plans' costs are nearest their times, by Gauss-Newton steps. Errors are ratios, so that
 * short plans count as much as long ones, and weights are fitted as logarithms, so that they stay positive.
 */
export async function fitWeights(plans: readonly TimedPlan[], start = DEFAULT_WEIGHTS): Promise<WeightFit> {
  if (plans.length === 0 || !plans.every(({ nanoseconds }) => nanoseconds > 0 && nanoseconds < Infinity)) {
    throw new PlanisphereError(
      'INVALID_ARGUMENT',
      'a fit needs at least one plan, and times that are finite and above 0',
    );
  }
  const { Matrix, solve } = await import('ml-matrix');
  const measured = plans.map(({ steps, nanoseconds }) => {
    const { fixed, amounts } = amountsOf(steps);
    return { fixed, amounts: [...amounts, steps.length], nanoseconds };
  });
  const first = [...WEIGHT_NAMES.map((name) => start[name]), FIRST_START_UP_NANOSECONDS];
  // Pulls each change toward the mean change, which leaves the machine's overall speed free.
  const pull = Matrix.eye(first.length)
    .sub(1 / first.length)
    .mul(STIFFNESS);
  let changes = first.map(() => 0);
  const current = (): number[] => first.map((weight, position) => weight * Math.exp(changes[position]));
  for (let round = 0; round < ROUNDS; round++) {
    const weights = current();
    const rows = measured.map(({ fixed, amounts, nanoseconds }) => {
      const terms = amounts.map((amount, position) => amount * weights[position]);
      const predicted = terms.reduce((sum, term) => sum + term, fixed);
      return { slopes: terms.map((term) => term / predicted), error: Math.log(nanoseconds / predicted) };
    });
    const slopes = new Matrix(rows.map((row) => row.slopes));
    const errors = Matrix.columnVector(rows.map((row) => row.error));
    const descent = slopes
      .transpose()
      .mmul(errors)
      .sub(pull.mmul(Matrix.columnVector(changes)));
    const moves = solve(slopes.transpose().mmul(slopes).add(pull), descent).to1DArray();
    const damping = Math.max(2, ...moves.map((move) => Math.abs(move) / MAX_MOVE));
    changes = changes.map((change, position) => change + moves[position] / damping);
  }
  const fitted = current().map((weight) => Number(weight.toPrecision(3)));
  return { weights: weightsFrom((position) => fitted[position]), startUpNanoseconds: fitted[WEIGHT_NAMES.length] };
}
