import { writeFile } from 'node:fs/promises';
import { calibrate, calibrationTables } from '@planisphere/lab';
import { withProgress } from '../terminal/progress.js';
import { alignedText } from './table-text.js';

export interface CalibrateFlags {
  readonly sf?: number;
  readonly plans?: number;
  readonly seed?: number;
  readonly out?: string;
}

export async function calibrateMachine({ sf: scaleFactor, plans, seed, out }: CalibrateFlags): Promise<void> {
  const calibration = await withProgress((progress) =>
    calibrate({ scaleFactor, plans, seed, onProgress: (stage, share) => progress.show(stage, share) }),
  );
  const { version, weights, trainingPlans, timeError } = calibration;
  const fit =
    `Median factor between predicted and measured time, on the rows as run: ${timeError.training.toFixed(2)} on the ` +
    `${trainingPlans} training plans, ${timeError.heldOut.toFixed(2)} on TPC-H's.`;
  console.log([...calibrationTables(calibration).map(alignedText), fit].join('\n\n'));
  if (out !== undefined) await writeFile(out, `${JSON.stringify({ version, weights }, null, 2)}\n`);
}
