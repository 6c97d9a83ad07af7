import type { Group } from '../memo/group.js';
import type { Column } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { equalitySelectivity } from '../statistics/equality.js';
import { clampRows, MAX_ROWS } from '../statistics/estimate.js';
import { toInteger } from '../types/integer.js';
import type { Integer } from '../types/value.js';
import type { Hypergraph } from './hypergraph.js';
import type { JoinPair } from './join-pair.js';
import { type EquivalenceClass, type Link, type Member, precedes, type Relation } from './links.js';

/** The members of an equivalence class that lie in a set. */
export interface ClassPart {
  readonly id: number;
  readonly whole: EquivalenceClass;
  /** The first represents the class. */
  readonly members: readonly Member[];
  readonly selectivity: number;
}

/** How many of a link's relations lie in a set, and how many of those belong on its right. */
export interface LinkPart {
  readonly id: number;
  readonly whole: Link;
  readonly count: number;
  readonly rightCount: number;
}

/** The classes and links that reach out of a set, each in the order of its id. */
export interface Boundary {
  readonly classes: readonly ClassPart[];
  readonly links: readonly LinkPart[];
}

/** Relations that can be joined on their own. What joins two sets is what their boundaries have in common. */
export class RelationSet {
  /** The ways to split it. */
  readonly pairs: JoinPair[] = [];
  readonly group: Group;

  private constructor(
    readonly graph: Hypergraph,
    /** A bit for each relation. */
    readonly key: Integer,
    readonly relations: readonly Relation[],
    /** The product of the relations' rows and the links' factors, which is the same however the set was split. */
    private readonly product: number,
    private knownBoundary: Boundary | undefined,
    groupOf: (set: RelationSet) => Group,
  ) {
    this.group = groupOf(this);
  }

  /** A set for each relation. */
  static singletons(graph: Hypergraph): RelationSet[] {
    const boundaries = graph.relations.map((): { classes: ClassPart[]; links: LinkPart[] } => ({
      classes: [],
      links: [],
    }));
    for (const whole of graph.classes) {
      for (const member of whole.members) {
        boundaries[member.relation.index].classes.push({ id: whole.id, whole, members: [member], selectivity: 1 });
      }
    }
    for (const whole of graph.links) {
      for (const relation of whole.relations) {
        const rightCount = Number(whole.right.includes(relation));
        boundaries[relation.index].links.push({ id: whole.id, whole, count: 1, rightCount });
      }
    }
    return graph.relations.map((relation, index) => {
      const key = index < 31 ? 1 << index : toInteger(1n << BigInt(index));
      const { group } = relation;
      return new RelationSet(graph, key, [relation], clampRows(group.rows), boundaries[index], () => group);
    });
  }

  static union(key: Integer, a: RelationSet, b: RelationSet, groupOf: (set: RelationSet) => Group): RelationSet {
    const product = Math.min(a.product * b.product * factorBetween(a.boundary, b.boundary), MAX_ROWS);
    return new RelationSet(a.graph, key, a.relations.concat(b.relations), product, undefined, groupOf);
  }

  /** Computed when first needed, since most of the sets that a greedy search tries are never joined further. */
  get boundary(): Boundary {
    if (this.knownBoundary) return this.knownBoundary;
    const [a, b] = [this.pairs[0].leftSet.boundary, this.pairs[0].rightSet.boundary];
    return (this.knownBoundary = {
      classes: mergeParts(a.classes, b.classes, mergeClassParts),
      links: mergeParts(a.links, b.links, mergeLinkParts),
    });
  }

  /** The rows that the statistics give for the join of the set. */
  get estimatedRows(): number {
    let rows = this.product;
    for (const { index } of this.relations) {
      const joins = this.graph.compositeJoins[index];
      if (joins.length > 0) rows *= joins.find(({ partner }) => this.has(partner))?.correction ?? 1;
    }
    return clampRows(rows);
  }

  has(relation: Relation): boolean {
    const { key } = this;
    if (typeof key === 'number' && relation.index < 32) return ((key >> relation.index) & 1) === 1;
    return ((BigInt(key) >> BigInt(relation.index)) & 1n) === 1n;
  }

  owns(column: Column): boolean {
    const owner = this.graph.ownerOf(column);
    return owner !== undefined && this.has(owner);
  }

  /** Its columns that joins with other relations read. */
  linkedColumns(): Column[] {
    const { classes, links } = this.boundary;
    const read = links.flatMap(({ whole }) => whole.conditions.flatMap(columnsOf));
    return [...classes.map((part) => part.members[0].column), ...read.filter((column) => this.owns(column))];
  }
}

/** Calls `visit` for each class or link that both lists have a part of. */
export function forEachShared<Part extends { readonly id: number }, State>(
  a: readonly Part[],
  b: readonly Part[],
  state: State,
  visit: (a: Part, b: Part, state: State) => void,
): State {
  for (let i = 0, j = 0; i < a.length && j < b.length;) {
    if (a[i].id < b[j].id) i++;
    else if (a[i].id > b[j].id) j++;
    else visit(a[i++], b[j++], state);
  }
  return state;
}

export function completes(a: LinkPart, b: LinkPart): boolean {
  return a.count + b.count === a.whole.relations.length;
}

function factorBetween(a: Boundary, b: Boundary): number {
  const total = forEachShared(a.classes, b.classes, { factor: 1 }, applyClass);
  return forEachShared(a.links, b.links, total, applyLink).factor;
}

/** Each side has already paid for the equalities within it, so no equality of a class is counted twice. */
function applyClass(a: ClassPart, b: ClassPart, total: { factor: number }): void {
  const factor = selectivityOf(a.members.concat(b.members)) / a.selectivity / b.selectivity;
  total.factor *= factor <= 1 ? factor : 1;
}

function applyLink(a: LinkPart, b: LinkPart, total: { factor: number }): void {
  if (completes(a, b)) total.factor *= a.whole.factor;
}

function selectivityOf(members: readonly Member[]): number {
  return equalitySelectivity(members.map((member) => member.estimate));
}

/** `merge` gives nothing for a class or link that now lies wholly within the set. */
function mergeParts<Part extends { readonly id: number }>(
  a: readonly Part[],
  b: readonly Part[],
  merge: (a: Part, b: Part) => Part | undefined,
): readonly Part[] {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const parts: Part[] = [];
  let i = 0;
  let j = 0;
  while (i < a.length && j < b.length) {
    const part = a[i].id < b[j].id ? a[i++] : a[i].id > b[j].id ? b[j++] : merge(a[i++], b[j++]);
    if (part) parts.push(part);
  }
  while (i < a.length) parts.push(a[i++]);
  while (j < b.length) parts.push(b[j++]);
  return parts;
}

function mergeClassParts(a: ClassPart, b: ClassPart): ClassPart | undefined {
  const { id, whole } = a;
  if (a.members.length + b.members.length === whole.members.length) return undefined;
  const members = precedes(a.members[0], b.members[0]) ? a.members.concat(b.members) : b.members.concat(a.members);
  return { id, whole, members, selectivity: selectivityOf(members) };
}

function mergeLinkParts(a: LinkPart, b: LinkPart): LinkPart | undefined {
  if (completes(a, b)) return undefined;
  return { id: a.id, whole: a.whole, count: a.count + b.count, rightCount: a.rightCount + b.rightCount };
}
