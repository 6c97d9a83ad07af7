import { readFileSync } from 'node:fs';

/** Two threads of one process work out its start to well within this. */
const START_TOLERANCE_MS = 100;
/** The place of `starttime` in Linux's /proc/PID/stat, among the fields after the command's name. */
const START_FIELD = 19;

/** Tells a process from others that have had its pid, as after a restart of the machine or the container. */
export interface ProcessMark {
  readonly pid: number;
  /** By the system's steady clock. Only a process itself knows that. */
  readonly startedAt: number;
  /** Its start as others see it, on a system that shows that. */
  readonly startTicks?: string | undefined;
}

function startTicksOf(pid: number): string | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return status.slice(status.lastIndexOf(')') + 2).split(' ')[START_FIELD];
  } catch {
    return undefined;
  }
}

export const THIS_PROCESS: ProcessMark = {
  pid: process.pid,
  startedAt: Math.round(Number(process.hrtime.bigint()) / 1e6 - 1000 * process.uptime()),
  startTicks: startTicksOf(process.pid),
};

/** In doubt it is. */
export function isAlive({ pid, startedAt, startTicks }: ProcessMark): boolean {
  if (pid === process.pid) return Math.abs(startedAt - THIS_PROCESS.startedAt) < START_TOLERANCE_MS;
  const present = startTicksOf(pid);
  if (present !== undefined && startTicks !== undefined && present !== startTicks) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !(error instanceof Error && 'code' in error && error.code === 'ESRCH');
  }
}
