/** Sets of nodes are the bits of one small integer. */
export const MAX_DPHYP_NODES = 30;

/** Around hyperedges the enumeration also visits sets that are not connected. It gives up on too many of those. */
const STEPS_PER_PAIR = 8;

export interface Hyperedge {
  readonly left: number;
  readonly right: number;
}

/**
 * Lists each pair of disjoint connected sets that an edge joins, once, and after the pairs that make up its two sets:
 * DPhyp (Moerkotte and Neumann, SIGMOD 2008). The pairs are flat, two numbers each. Undefined past `budget` pairs.
 */
export function enumeratePairs(nodeCount: number, edges: readonly Hyperedge[], budget: number): number[] | undefined {
  return new Enumeration(nodeCount, edges, budget).run();
}

function lowestBit(set: number): number {
  return set & -set;
}

function highestBit(set: number): number {
  return 1 << (31 - Math.clz32(set));
}

/** Counts through the non-empty subsets of `set`, from `lowestBit(set)` up. After the last it gives 0. */
function nextSubset(subset: number, set: number): number {
  return (subset - set) & set;
}

class Enumeration {
  private readonly adjacent: number[];
  /** The edges with more than two nodes, in both directions. */
  private readonly hyperedges: Hyperedge[] = [];
  private readonly connected = new Set<number>();
  private readonly pairs: number[] = [];
  private stepsLeft: number;

  constructor(
    private readonly nodeCount: number,
    edges: readonly Hyperedge[],
    private readonly budget: number,
  ) {
    this.stepsLeft = budget * STEPS_PER_PAIR;
    this.adjacent = new Array<number>(nodeCount).fill(0);
    for (const { left, right } of edges) {
      if (left === lowestBit(left) && right === lowestBit(right)) {
        this.adjacent[31 - Math.clz32(left)] |= right;
        this.adjacent[31 - Math.clz32(right)] |= left;
      } else {
        this.hyperedges.push({ left, right }, { left: right, right: left });
      }
    }
  }

  run(): number[] | undefined {
    for (let node = 1 << (this.nodeCount - 1); node > 0; node >>= 1) {
      this.connected.add(node);
      this.pairWithComplements(node);
      this.growSubgraph(node, node | (node - 1));
    }
    return this.stepsLeft < 0 ? undefined : this.pairs;
  }

  private growSubgraph(set: number, excluded: number): void {
    const neighbours = this.neighbourhood(set, excluded);
    for (let more = lowestBit(neighbours); more !== 0 && this.stepsLeft-- >= 0; more = nextSubset(more, neighbours)) {
      if (this.connected.has(set | more)) this.pairWithComplements(set | more);
    }
    for (let more = lowestBit(neighbours); more !== 0 && this.stepsLeft >= 0; more = nextSubset(more, neighbours)) {
      this.growSubgraph(set | more, excluded | neighbours);
    }
  }

  private pairWithComplements(set: number): void {
    const excluded = set | (lowestBit(set) - 1);
    for (let rest = this.neighbourhood(set, excluded); rest !== 0; rest ^= highestBit(rest)) {
      this.pairIfJoined(set, highestBit(rest));
      this.growComplement(set, highestBit(rest), excluded | rest);
    }
  }

  private growComplement(set: number, complement: number, excluded: number): void {
    const neighbours = this.neighbourhood(complement, excluded);
    for (let more = lowestBit(neighbours); more !== 0 && this.stepsLeft-- >= 0; more = nextSubset(more, neighbours)) {
      if (this.connected.has(complement | more)) this.pairIfJoined(set, complement | more);
    }
    for (let more = lowestBit(neighbours); more !== 0 && this.stepsLeft >= 0; more = nextSubset(more, neighbours)) {
      this.growComplement(set, complement | more, excluded | neighbours);
    }
  }

  private pairIfJoined(set: number, complement: number): void {
    if (!this.areJoined(set, complement)) return;
    this.pairs.push(set, complement);
    this.connected.add(set | complement);
    if (this.pairs.length > 2 * this.budget) this.stepsLeft = -1;
  }

  private areJoined(set: number, complement: number): boolean {
    if ((this.adjacentTo(complement) & set) !== 0) return true;
    for (const { left, right } of this.hyperedges) if ((left & ~set) === 0 && (right & ~complement) === 0) return true;
    return false;
  }

  /** The far side of a hyperedge is represented by its lowest node. */
  private neighbourhood(set: number, excluded: number): number {
    const taken = set | excluded;
    let neighbours = this.adjacentTo(set) & ~taken;
    for (const { left, right } of this.hyperedges) {
      if ((left & ~set) === 0 && (right & (taken | neighbours)) === 0) neighbours |= lowestBit(right);
    }
    return neighbours;
  }

  private adjacentTo(set: number): number {
    let adjacent = 0;
    for (let rest = set; rest !== 0; rest &= rest - 1) adjacent |= this.adjacent[31 - Math.clz32(lowestBit(rest))];
    return adjacent;
  }
}
