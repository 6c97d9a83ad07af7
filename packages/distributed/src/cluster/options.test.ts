import { describe, expect, it } from 'vitest';
import { checkedOptions, checkedPoolName } from './options.js';

describe('the cluster option', () => {
  it("may be just Temporal's address", () => {
    expect(checkedOptions('here:7233')).toEqual({ temporal: 'here:7233' });
  });

  it.each([
    [{ address: 'here' }, 'cluster has no option "address"; its options are temporal, pool'],
    [{ timeoutMs: 0 }, 'cluster.timeoutMs: '],
    [{ secret: Buffer.from('hush') }, 'cluster.secret: '],
    [{ temporalTls: { key: Buffer.from('hush') } }, 'cluster.temporalTls'],
  ])('names the fault in %j, and quotes no value', (options, message) => {
    expect(() => checkedOptions(options)).toThrow(message);
    expect(() => checkedOptions(options)).not.toThrow(/hush|68 75/);
  });

  it.each(['', "a' OR 1", 'a/b', 'embedded'])('refuses the pool %j', (name) => {
    expect(() => checkedPoolName(name)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' }));
  });
});
