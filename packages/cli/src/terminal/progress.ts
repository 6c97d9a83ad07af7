import cliProgress from 'cli-progress';

const STEPS = 1000;

/** One bar on standard error, which shows only on a terminal and leaves no trace. */
export class Progress {
  private readonly bar = new cliProgress.SingleBar(
    { format: '{bar} {percentage}% {label}', barsize: 30, clearOnComplete: true, linewrap: true },
    cliProgress.Presets.shades_classic,
  );
  private shown = false;

  show(label: string, share: number): void {
    if (this.shown) this.bar.update(share * STEPS, { label });
    else this.bar.start(STEPS, share * STEPS, { label });
    this.shown = true;
  }

  /** Makes way for other output. The next `show` brings the bar back. */
  hide(): void {
    this.bar.stop();
    this.shown = false;
  }
}

export async function withProgress<Value>(
  work: (progress: Progress) => Promise<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const progress = new Progress();
  signal?.addEventListener('abort', () => progress.hide());
  try {
    return await work(progress);
  } finally {
    progress.hide();
  }
}
