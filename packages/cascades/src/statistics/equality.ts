import { byOrigin, type ColumnEstimate, jointDomain } from './estimate.js';
import type { ValueDistribution } from './value-distribution.js';

/** A column is skewed when its most common value is this many times as frequent as the average one. */
const SKEW_RATIO = 4;

/** The chance that the columns, each from a different relation, are all equal. It does not depend on their order. */
export function equalitySelectivity(columns: readonly ColumnEstimate[]): number {
  let smallest = Infinity;
  let largestKnown = 0;
  for (const { domain, guessed } of columns) {
    if (guessed) continue;
    smallest = Math.min(smallest, domain);
    largestKnown = Math.max(largestKnown, domain);
  }
  // With nothing known, the smallest relation is taken for the one that the others refer to.
  if (largestKnown === 0) smallest = columns.reduce((least, { origin }) => Math.min(least, origin.rows), Infinity);
  let selectivity = smallest;
  for (const { domain, distinct, guessed, nullFraction } of columns) {
    // Filters tend to keep the values that have matches, so only their share of the values beyond the smallest domain counts.
    const effectiveDomain = guessed ? smallest : smallest + ((domain - smallest) * distinct) / domain;
    selectivity *= (1 - nullFraction) / effectiveDomain;
  }
  return Math.min(selectivity * overlapFactor(columns) * skewFactor(columns), 1);
}

/**
 * Filters on several sides often keep the same values, as when each picks the same year. This lies halfway, in
 * proportion, between filters that are independent and filters that all keep what the strictest does.
 */
function overlapFactor(columns: readonly ColumnEstimate[]): number {
  let product = 1;
  let strictest = 1;
  for (const { distinct, domain } of columns) {
    product *= distinct / domain;
    strictest = Math.min(strictest, distinct / domain);
  }
  return product > 0 ? Math.sqrt(strictest / product) : 1;
}

function isSkewed(column: ColumnEstimate): column is ColumnEstimate & { readonly values: ValueDistribution } {
  return column.values !== undefined && column.values.topShare * column.domain > SKEW_RATIO * (1 - column.nullFraction);
}

/** How many more matches there are than among even columns, because the same values are common in several. */
function skewFactor(columns: readonly ColumnEstimate[]): number {
  if (!columns.some(isSkewed)) return 1;
  const skewed = columns.filter(isSkewed);
  if (skewed.length < 2) return 1;
  const smallest = skewed.reduce((least, column) => (column.domain < least.domain ? column : least));
  let excess = 0;
  for (const value of smallest.values.common.keys()) {
    let timesAverage = 1;
    for (const { values, domain, nullFraction } of skewed) {
      timesAverage *= (values.shareEqualTo(value) * domain) / (1 - nullFraction);
    }
    excess += timesAverage - 1;
  }
  return Number.isFinite(excess) ? Math.max(1 + excess / smallest.domain, 1) : 1;
}

/**
 * The factor by which equalities between two relations are less selective together than their product says, because
 * neither relation holds every combination of its columns. `left[i]` equals `right[i]`.
 */
export function compositeCorrection(left: readonly ColumnEstimate[], right: readonly ColumnEstimate[]): number {
  if (left.length < 2) return 1;
  const each = left.map((column, position) => equalitySelectivity([column, right[position]]));
  const independent = each.reduce((product, selectivity) => product * selectivity);
  const strongest = each.reduce((least, selectivity) => Math.min(least, selectivity));
  const together = Math.min(1 / sharedCombinations(left, right), strongest);
  return independent > 0 && independent < together ? together / independent : 1;
}

function sharedCombinations(left: readonly ColumnEstimate[], right: readonly ColumnEstimate[]): number {
  const [leftCount, rightCount] = [combinations(left), combinations(right)];
  if (holdsKey(left)) return holdsKey(right) ? Math.max(leftCount, rightCount) : leftCount;
  return holdsKey(right) ? rightCount : Math.sqrt(leftCount * rightCount);
}

function combinations(columns: readonly ColumnEstimate[]): number {
  return byOrigin(columns).reduce((product, related) => product * jointDomain(related), 1);
}

function holdsKey(columns: readonly ColumnEstimate[]): boolean {
  return columns[0].origin.keys.some((key) => key.every((id) => columns.some((column) => column.id === id)));
}
