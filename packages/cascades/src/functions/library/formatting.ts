import type { ScalarFunction } from '../definition.js';
export const FORMATTING_FUNCTIONS: readonly ScalarFunction[] = [];
