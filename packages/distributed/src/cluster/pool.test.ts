import { PlanisphereError } from '@planisphere/cascades';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LostOutput } from '../exchange/lost-output.js';
import { Dispatcher } from '../scheduling/dispatcher.js';
import { FrontEnds } from './front-ends.js';
import { addressOfWorker } from './names.js';
import { Pool } from './pool.js';

const [A, B] = ['http://127.0.0.1:1#a', 'http://127.0.0.1:2#b'];

function liveWorker(name) {
  const frontEnds = new FrontEnds(() => {});
  onTestFinished(() => frontEnds.close());
  const answer = async (request) => ({ name, state: await frontEnds.answer(request), slots: 2, memory: 1 });
  return Object.assign(answer, { frontEnds });
}

const refusing = (code) => () => Promise.reject(new PlanisphereError(code, 'no'));
const dead = () => Promise.reject(new LostOutput('there', 'refused'));

/** `workers` has what answers for each name that Temporal lists. */
async function poolOf(workers, isUsing = () => false) {
  const dispatcher = new Dispatcher();
  const temporal = { address: 'here:7233', pollersOf: async () => Object.keys(workers) };
  const call = (address, request) =>
    workers[Object.keys(workers).find((name) => addressOfWorker(name) === address)](request);
  const pool = new Pool({ name: 'etl', frontEnd: 'f', temporal, client: { call }, dispatcher, isUsing });
  onTestFinished(() => {
    for (const name of Object.keys(workers)) workers[name] = dead;
    return pool.close();
  });
  await pool.surveyed;
  return { pool, members: () => dispatcher.workers().map(({ id, draining }) => (draining ? `${id} draining` : id)) };
}

describe('a pool', () => {
  it('has the listed workers that answer under their own names', async () => {
    const workers = { [A]: liveWorker(A), [B]: liveWorker('http://127.0.0.1:2#later'), '123@elsewhere': dead };
    expect((await poolOf(workers)).members()).toEqual([A]);
  });

  it('loses a worker that stops answering, and takes it back', async () => {
    const alive = liveWorker(A);
    const workers = { [A]: alive };
    const { pool, members } = await poolOf(workers);
    workers[A] = dead;
    await vi.waitFor(() => expect(members()).toEqual([]), 10_000);
    expect(pool.trouble).toMatchObject({ kind: 'outage', error: { code: 'UNAVAILABLE' } });
    workers[A] = alive;
    await vi.waitFor(() => expect(members()).toEqual([A]), 10_000);
  });

  it('knows how long it has been without workers', async () => {
    const workers = { [A]: liveWorker(A) };
    const { pool, members } = await poolOf(workers);
    const now = vi.spyOn(performance, 'now').mockReturnValue(-500);
    onTestFinished(() => now.mockRestore());
    void workers[A].frontEnds.drain(AbortSignal.abort()).catch(() => {});
    await vi.waitFor(() => expect(members()).toEqual([`${A} draining`]), 10_000);
    now.mockReturnValue(-100);
    expect(pool.trouble).toMatchObject({ kind: 'outage', lastedMs: 400 });
  });

  it('says how to fill an empty one', async () => {
    const { kind, error } = (await poolOf({ [A]: dead })).pool.trouble;
    expect([kind, error.message]).toEqual([
      'mistake',
      'the pool "etl" has no workers; the one that registered at http://127.0.0.1:1 does not answer; ' +
        'start one with: planisphere worker --temporal here:7233 --pool etl',
    ]);
  });

  it('passes over a worker of another version, unless there is no other', async () => {
    const mixed = await poolOf({ [A]: refusing('UNSUPPORTED'), [B]: liveWorker(B) });
    expect([mixed.members(), mixed.pool.refusal]).toEqual([[B], undefined]);
    expect((await poolOf({ [A]: dead, [B]: refusing('UNSUPPORTED') })).pool.refusal.code).toBe('UNSUPPORTED');
  });

  it('holds a draining worker for as long as a query uses it', async () => {
    const worker = liveWorker(A);
    const isUsing = vi.fn(() => true);
    const { members } = await poolOf({ [A]: worker }, isUsing);
    const onDrained = vi.fn();
    const drained = worker.frontEnds.drain(new AbortController().signal).then(onDrained);
    await vi.waitFor(() => expect(isUsing.mock.calls.length).toBeGreaterThan(1), 10_000);
    expect([members(), onDrained.mock.calls]).toEqual([[`${A} draining`], []]);
    isUsing.mockReturnValue(false);
    await drained;
  });
});
