import { type Bits, exactLoop, get, int, kernel, load, loadWidened, locals, loop, set, times } from './wat.js';

/** Stores 16 values from a pointer at `target`, narrow ones as Int32. */
function moveSixteen(bits: Bits, from: string): string[] {
  return times(
    bits === 64 ? 8 : 4,
    (i) => `(v128.store offset=${16 * i} ${get('target')} ${loadWidened(bits, from, i)})`,
  );
}

function widen(bits: Bits): string {
  return kernel(
    `widen${bits}`,
    ['source', 'target', 'count'],
    [loop(16, { source: 2 * bits, target: bits === 64 ? 128 : 64 }, moveSixteen(bits, 'source'))],
  );
}

/** Copies the values that `index` lists, narrow ones as Int32. Sixteen consecutive ones are moved by SIMD. */
function gather(bits: Bits): string {
  const [read, write, bytes] =
    bits === 64 ? ['i64.load', 'i64.store', 8] : [bits === 32 ? 'i32.load' : `i32.load${bits}_s`, 'i32.store', 4];
  const position = (i: number): string => `(i32.load offset=${4 * i} ${get('index')})`;
  const addressOf = (i: number): string =>
    `(i32.add ${get('source')} (i32.shl ${position(i)} ${int(Math.log2(bits / 8))}))`;
  const one = (i: number): string => `(${write} offset=${bytes * i} ${get('target')} (${read} ${addressOf(i)}))`;
  const steps = times(
    4,
    (i) =>
      `(i32x4.eq ${load('index', 16 * i)} (i32x4.add ${get('first')} (v128.const i32x4 ${times(4, (lane) => `${4 * i + lane}`).join(' ')})))`,
  );
  const sixteen = `
    (local.set $first (v128.load32_splat ${get('index')}))
    (if (i32x4.all_true ${steps.reduce((a, b) => `(v128.and ${a} ${b})`)})
      (then (local.set $run ${addressOf(0)}) ${moveSixteen(bits, 'run').join(' ')})
      (else ${times(16, one).join(' ')}))`;
  return kernel(
    `gather${bits}`,
    ['source', 'index', 'target', 'count'],
    ['(local $first v128) (local $run i32)', exactLoop(16, { index: 4, target: bytes }, [sixteen], [one(0)])],
  );
}

/** Writes 1 for each clear bit of a bitmap and 0 for each set one, after skipping under 8 bits. */
function listClearBits(): string {
  const four = (i: number): string => {
    const bits = `(v128.const i32x4 ${times(4, (lane) => `${1 << (4 * i + lane)}`).join(' ')})`;
    const flags = `(i32x4.min_u (v128.andnot ${bits} ${get('word')}) (v128.const i32x4 1 1 1 1))`;
    return `(v128.store offset=${16 * i} ${get('target')} ${flags})`;
  };
  const word = set('word', `(i32x4.splat (i32.shr_u (i32.load ${get('bitmap')}) ${get('skip')}))`);
  return kernel(
    'listClearBits',
    ['bitmap', 'skip', 'target', 'count'],
    [locals('v128', 'word'), loop(16, { bitmap: 2, target: 64 }, [word, ...times(4, four)])],
  );
}

/** The kernels that bring values into a vector. */
export function moveKernels(): string[] {
  return [...([8, 16, 32, 64] as const).flatMap((bits) => [widen(bits), gather(bits)]), listClearBits()];
}
