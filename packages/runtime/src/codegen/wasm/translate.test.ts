import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ReachableMemory } from '../../memory/reachable-memory.js';
import { F64, I32, STAGING_AT, useHeap, VECTORS_AT } from '../../simd/heap.js';
import { compileFunction } from '../kernel-cache.js';
import { kernelLibrary } from '../kernel-library.js';
import { translate } from './translate.js';
import { WasmCall, WasmKernel } from './wasm-kernel.js';

useHeap(new ReachableMemory().callerHeap);
const [INTEGERS, DOUBLES, RESULTS] = [VECTORS_AT / 4, VECTORS_AT / 8 + 100, VECTORS_AT / 8 + 200];
const integers = [0, 1, -1, 7, 31, 32, -(2 ** 31), 2 ** 31 - 1, 123_456_789];
const doubles = [0, -0, 0.5, -2.5, NaN, Infinity, 1e300, 2 ** 52 + 1, -3];
I32.set(integers, INTEGERS);
F64.set(doubles, DOUBLES);

const joined = (left, operators, right) =>
  fc.tuple(left, fc.constantFrom(...operators), right).map(([a, operator, b]) => `(${a} ${operator} ${b})`);
const called = (names, ...operands) =>
  fc.tuple(fc.constantFrom(...names), ...operands).map(([name, ...given]) => `${name}(${given})`);

const { any } = fc.letrec((tie) => ({
  int: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('a', 'b', 'i', '0', '3', '-64', '2147483647'),
    joined(tie('any'), ['&', '|', '^', '<<', '>>'], tie('any')),
    joined(tie('any'), ['<', '<=', '===', '!==', '>', '>='], tie('any')).map((test) => `(+${test})`),
    joined(tie('int'), ['%'], tie('int')).map((remainder) => `(${remainder} | 0)`),
    called(['Math.imul', 'Math.min', 'Math.max', 'hashInt32'], tie('int'), tie('int')),
    called(['hashExact'], tie('int'), tie('whole')),
    called(['~'], tie('whole')),
    called(['countBits'], tie('int')),
    called(['+!'], tie('any')).map((test) => `(${test})`),
  ),
  whole: fc.oneof(
    { maxDepth: 4 },
    tie('int'),
    fc.constant('large'),
    joined(tie('whole'), ['+', '-', '>>>'], tie('int')),
  ),
  any: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('x', 'y', '0.25', 'NaN'),
    tie('whole'),
    joined(tie('any'), ['+', '-', '*', '/', '&&', '||'], tie('any')),
    fc.tuple(tie('any'), tie('any'), tie('any')).map(([test, yes, no]) => `(${test} ? ${yes} : ${no})`),
    called(['Math.floor', 'Math.trunc', 'Math.abs', '- '], tie('any')),
    called(['Math.min', 'Math.max'], tie('any'), tie('any')),
  ),
}));

function outcomes(source, bound) {
  const surroundings = { bound, state: { kept: 5 }, library: kernelLibrary() };
  const translated = new WasmCall(new WasmKernel(translate(source, surroundings)), surroundings, STAGING_AT);
  const script = compileFunction(source);
  return [(state) => translated.run(81, state), (state) => script(81, bound, state)].map((run) => {
    const state = { kept: 5 };
    F64.fill(0, RESULTS, RESULTS + 81);
    return [run(state), state, [...F64.subarray(RESULTS, RESULTS + 81)]];
  });
}

test('a translated kernel computes what its JavaScript does', () => {
  fc.assert(
    fc.property(any, any, any, (skipped, first, second) => {
      const source = `function kernel(count, bound, state) {
        const large = bound[0] * 1;
        let { kept } = state;
        rows: for (let i = 0; i < count; i++) {
          const a = I32[(${INTEGERS} + ((i % 9) | 0)) | 0], b = I32[(${INTEGERS} + ((i / 9) | 0)) | 0];
          const x = F64[(${DOUBLES} + ((i % 9) | 0)) | 0], y = F64[(${DOUBLES} + ((i / 9) | 0)) | 0];
          let result = ${first};
          if (${skipped}) result = ${second};
          else if (kept > 70) break rows;
          else if (a < 0) continue;
          F64[(${RESULTS} + i) | 0] = result;
          kept++;
        }
        state.kept = kept;
        return kept;
      }`;
      const [translated, scripted] = outcomes(source, [2 ** 45 + 3]);
      expect(translated).toEqual(scripted);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('a bound function is called when its result is made a number', () => {
  const source = `function kernel(count, bound, state) { const call = bound[0]; F64[${RESULTS}] = +call(count, 0.5); return 0; }`;
  const [[, , [result]]] = outcomes(source, [(...given) => given.length + given[0] * given[1]]);
  expect(result).toBe(42.5);
});

test.each([
  ['a result that may be no number', 'const call = bound[0]; F64[0] = call(1);'],
  ['text', "const same = 'a' === 'b';"],
  ['a bigint', 'const wide = bound[1];'],
  ['a remainder of doubles', 'F64[0] = F64[1] % 3;'],
])('a kernel with %s stays JavaScript', (_, body) => {
  const surroundings = { bound: [() => 1n, 1n], state: {}, library: kernelLibrary() };
  expect(translate(`function kernel(count, bound, state) { ${body} return 0; }`, surroundings)).toBeUndefined();
});
