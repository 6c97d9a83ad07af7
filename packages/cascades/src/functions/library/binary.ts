import type { ScalarFunction } from '../definition.js';
export const BINARY_FUNCTIONS: readonly ScalarFunction[] = [];
