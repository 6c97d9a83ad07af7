import type { Features } from '../steps/features.js';
import type { Hash } from '@planisphere/cascades';
import type { Neighbour } from './models.js';
import type { Example } from './observation.js';
import type { ExampleObservation } from './predicate-cache.js';

const MAX_NEIGHBOURS = 12;
/** A distance of 1 is a simple test whose selectivity differs by a factor of e. */
const MAX_DISTANCE = 2.5;
/** The distance between the least and the greatest value seen of a constant. */
const CONSTANT_SPAN = 8;
/** Beside a constant, of which the statistics know nothing, a simple test counts for this much. */
const TEST_SCALE_BESIDE_CONSTANTS = 0.5;

/** Calls `visit` with each axis that either has a test on, and how much more the first's removes. */
function compareTests(a: Features['tests'], b: Features['tests'], visit: (axis: Hash, offset: number) => void): void {
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (j === b.length || (i < a.length && a[i][0] < b[j][0])) visit(a[i][0], a[i++][1]);
    else if (i === a.length || b[j][0] < a[i][0]) visit(b[j][0], -b[j++][1]);
    else visit(a[i][0], a[i++][1] - b[j++][1]);
  }
}

/** For each constant, the distance that a difference of 1 makes. */
function constantScales(examples: readonly ExampleObservation[], { constants }: Features): number[] {
  return constants.map((constant, at) => {
    const values = examples.map(({ example }) => example.constants[at]);
    const span = Math.max(constant, ...values) - Math.min(constant, ...values);
    return span === 0 ? 0 : CONSTANT_SPAN / span;
  });
}

/** The examples of one shape that are near a query, the nearest first. `anchorOf` gives what was expected of one. */
export function nearestNeighbours(
  examples: readonly ExampleObservation[],
  query: Features,
  anchorOf: (example: Example) => number,
): Neighbour[] {
  const scales = constantScales(examples, query);
  const constantOffsets = ({ constants }: Features): number[] =>
    scales.map((scale, at) => (constants[at] - query.constants[at]) * scale);
  const testScale = scales.length > 0 ? TEST_SCALE_BESIDE_CONSTANTS : 1;
  const near: { observation: ExampleObservation; distance: number }[] = [];
  let distance = 0;
  const addDistance = (_axis: Hash, offset: number): number => (distance += Math.abs(offset) * testScale);
  for (const observation of examples) {
    const { constants, tests } = observation.example;
    distance = 0;
    for (let at = 0; at < scales.length; at++) distance += Math.abs(constants[at] - query.constants[at]) * scales[at];
    compareTests(tests, query.tests, addDistance);
    if (distance <= MAX_DISTANCE) near.push({ observation, distance });
  }
  const nearest = near.sort((a, b) => a.distance - b.distance).slice(0, MAX_NEIGHBOURS);
  const testOffsets = nearest.map(({ observation }) => {
    const offsets = new Map<Hash, number>();
    compareTests(observation.example.tests, query.tests, (axis, offset) => offsets.set(axis, offset * testScale));
    return offsets;
  });
  const axes = [...new Set(testOffsets.flatMap((offsets) => [...offsets.keys()]))];
  return nearest.map(({ observation: { example, rows }, distance }, index) => ({
    offsets: [...constantOffsets(example), ...axes.map((axis) => testOffsets[index].get(axis) ?? 0)],
    distance,
    rows,
    value: Math.log(Math.max(rows, 1)) - anchorOf(example),
  }));
}
