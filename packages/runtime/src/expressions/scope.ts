import type { Column, Scalar } from '@planisphere/cascades';
import type { KernelBuilder } from '../codegen/kernel-builder.js';
import type { Operand } from '../codegen/operand.js';
import type { Layout } from '../values/form.js';

/** What an expression can see from the place in a kernel where it is emitted. */
export interface Scope {
  readonly kernel: KernelBuilder;
  /** About how many rows the kernel will see, to judge whether a lookup table pays. */
  readonly rowCount: number;
  layoutOf(column: Column): Layout;
  read(column: Column): Operand;
  /** Matches a whole vector of text before the kernel runs, where that is possible. It computes every row's. */
  search?(text: Scalar, pattern: string): Operand | undefined;
}

export type Emit = (scalar: Scalar) => Operand;
