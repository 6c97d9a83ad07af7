import { randomBytes } from 'node:crypto';
import { PlanisphereError } from '@planisphere/cascades';
import { KEYS } from './keys.js';
import { isAlive, type ProcessMark, THIS_PROCESS } from './processes.js';
import type { Change, Records } from './records.js';

/** What a session may still read. */
export interface Needs {
  /** Of the files that were in this commit or came later, it may need any. */
  readonly seen: number;
  /** Files of other sessions that it needs besides. */
  readonly held: readonly string[];
}

export type SessionRecord = Needs & ProcessMark;

/** One opening of a database, which tells the others, through the catalog, which files to leave alone. */
export class Session {
  readonly id = randomBytes(8).toString('hex');
  private published = '';

  private constructor(private readonly records: Records) {}

  /** Files that are committed from now on, or were in the newest commit, stay until it says otherwise. */
  static async start(records: Records): Promise<Session> {
    const session = new Session(records);
    records.renew();
    await records.write([session.recordOf({ seen: records.stampOf(KEYS.head) ?? 0, held: [] })], 0);
    return session;
  }

  /** By their ids. */
  others(): Map<string, SessionRecord> {
    const keys = this.records.list(KEYS.sessions).filter(({ key }) => key[1] !== this.id);
    return new Map(keys.map(({ key }) => [String(key[1]), this.records.get<SessionRecord>(key).value]));
  }

  hasLivingOther(id: string): boolean {
    const other = this.others().get(id);
    return other !== undefined && isAlive(other);
  }

  async publish(needs: Needs): Promise<void> {
    const text = JSON.stringify(needs);
    if (text === this.published) return;
    await this.records.write([this.recordOf(needs)], 0, { key: KEYS.session(this.id), stamp: 0 });
    this.published = text;
  }

  /** Ends the sessions whose processes have died. It is a commit, so that one that lives after all finds out. */
  async removeDead(): Promise<void> {
    const { records } = this;
    records.renew();
    const removals = [...this.others()].flatMap(([id, session]): Change[] =>
      isAlive(session) ? [] : [[KEYS.session(id)]],
    );
    if (removals.length === 0) return;
    const [stamp = 0, { value }] = [records.stampOf(KEYS.head), records.get(KEYS.head)];
    await records.write([...removals, [KEYS.head, { value }]], stamp + 1, { key: KEYS.head, stamp });
  }

  /** Throws if another process has ended it, and so may have removed its files. */
  checkAlive(): void {
    if (this.records.stampOf(KEYS.session(this.id)) !== undefined) return;
    throw new PlanisphereError(
      'CLOSED',
      'Another process could not see this one, and took it for dead. Open the database again, and from one container only',
    );
  }

  async end(): Promise<void> {
    await this.records.write([[KEYS.session(this.id)]], 0);
  }

  private recordOf(needs: Needs): Change {
    return [KEYS.session(this.id), { value: { ...THIS_PROCESS, ...needs } satisfies SessionRecord }];
  }
}
