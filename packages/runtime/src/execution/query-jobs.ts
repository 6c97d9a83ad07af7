export { appendChunks } from '../disk/append-chunks.js';
export { chainRows, markPlaces, rankPlaces } from '../operators/join/key-places.js';
export { sortRanges } from '../operators/sort/radix-sort.js';
export { computeWindow } from '../operators/window/compute-window.js';
export { assemble } from '../pipeline/assemble.js';
export { runPipelineTask } from '../pipeline/run-task.js';
export { adoptSimdModule } from '../simd/simd.js';
export { runStreamTask } from '../pipeline/run-stream.js';
