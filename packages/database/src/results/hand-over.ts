import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { checkSignal } from '@planisphere/runtime';

/**
 * Gives the items of a producer that holds resources while it runs. The producer is at most a few items ahead, and its
 * signal aborts when one of `signals` does or the consumer leaves. So it ends even if the consumer never comes back.
 */
export async function* handOver<Item>(
  signals: readonly AbortSignal[],
  produce: (give: (item: Item) => Promise<void>, signal: AbortSignal) => Promise<void>,
): AsyncGenerator<Item> {
  const left = new AbortController();
  const signal = AbortSignal.any([...signals, left.signal]);
  const queue = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const give = async (item: Item): Promise<void> => {
    if (!queue.write(item)) await once(queue, 'drain', { signal }).catch(() => {});
    checkSignal(signal);
  };
  const produced = produce(give, signal).then(
    () => queue.end(),
    (error) => queue.destroy(error),
  );
  try {
    yield* queue.iterator({ destroyOnReturn: false });
  } finally {
    queue.on('error', () => {});
    left.abort();
    await produced;
  }
}
