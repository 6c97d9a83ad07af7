/**
 * A signal that fires on Ctrl-C or `kill`, just before the process ends. Its listeners can delete unfinished files.
 * The process then dies of the same signal, without waiting for threads or native code.
 */
export function lastMomentSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.once(name, () => {
      controller.abort();
      process.kill(process.pid, name);
    });
  }
  return controller.signal;
}
