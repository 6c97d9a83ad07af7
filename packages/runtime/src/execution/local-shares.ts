import { PlanisphereError } from '@planisphere/cascades';
import { borrowed, type Relation } from '../sources/relation.js';
import type { ShareNode } from './fragments.js';
import type { Query } from './query.js';

/** The shares that one task computes for itself, each when it is first read. */
export class LocalShares {
  private readonly definitions = new Map<number, ShareNode>();
  private readonly stored = new Map<number, Relation>();

  constructor(
    private readonly query: Query,
    private readonly compute: (share: ShareNode) => Promise<Relation>,
  ) {}

  declare(node: ShareNode): void {
    this.definitions.set(node.id, node);
  }

  /** Sets the rows that a recursive union's step reads. */
  provide(id: number, round: Relation): void {
    this.stored.set(id, round);
  }

  /** Has a share computed again when it is next read. */
  forget(id: number): void {
    this.query.release(this.stored.get(id)?.memory);
    this.stored.delete(id);
  }

  async read(id: number): Promise<Relation> {
    const node = this.definitions.get(id);
    const relation = this.stored.get(id) ?? (node && (await this.compute(node)));
    if (!relation) throw new PlanisphereError('INTERNAL', 'The plan reads a share that is not above the reader');
    this.stored.set(id, relation);
    return borrowed(relation);
  }
}
