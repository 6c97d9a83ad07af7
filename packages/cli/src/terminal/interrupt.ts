const INTERRUPTS = ['SIGINT', 'SIGTERM'];
const GRACE_MS = 5000;

/**
 * A signal that fires on Ctrl-C or `kill`, just before the process ends. Its listeners can delete unfinished files.
 * The process then dies of the same signal, without waiting for threads or native code.
 */
export function lastMomentSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of INTERRUPTS) {
    process.once(name, () => {
      controller.abort();
      process.kill(process.pid, name);
    });
  }
  return controller.signal;
}

/** On Ctrl-C or `kill`, cancels `work` and gives it a moment to remove its files. The process then dies of that signal. */
export async function cancellingOnInterrupt(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const die = (): void => void process.kill(process.pid, signal.reason);
  const stopListening = (): void => INTERRUPTS.forEach((name) => process.off(name, interrupt));
  const interrupt = (name: string): void => {
    stopListening();
    controller.abort(name);
    setTimeout(die, GRACE_MS);
  };
  for (const name of INTERRUPTS) process.on(name, interrupt);
  try {
    await work(signal);
  } finally {
    stopListening();
    if (signal.aborted) die();
  }
}
