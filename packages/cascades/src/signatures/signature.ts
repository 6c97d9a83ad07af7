import type { Arm, Join, LogicalPlan } from '../algebra/logical-plan.js';
import { isVolatile } from '../functions/calls.js';
import type { AggregateCall, Column, ColumnId, Scalar, SortKey, WindowCall } from '../scalar/scalar.js';
import type { EstimatorStep } from '../statistics/estimator.js';
import { type Block, Blocks, type Links, linksOf, type Relation, type TableRelation } from './block.js';
import { asSimpleTest, columnLabels, hashScalar, type Labeller } from './conditions.js';
import { type Hash, hashBag, hashList, hashPair, hashText } from './hash.js';
import { tellTwinsApart } from './twins.js';

/** Longer lists of rows are not worth reading again. */
const MAX_VALUES_ROWS = 100;

/** A relation or block, named by what it is. */
export interface Identity {
  readonly hash: Hash;
  /** A name for each of its columns, which no other column of it has unless the two are equal. */
  label(id: ColumnId): Hash | undefined;
}

export interface BlockIdentity extends Identity {
  /** A name for each of the block's relations, all different. */
  readonly relations: readonly Hash[];
}

type Detail = 'exact' | 'shape';

/** Thrown past the hashing of a step whose rows may differ from run to run. */
const UNREPEATABLE = new Error('The step has no signature');

/**
 * Names the steps of one optimization. An `exact` name covers all that decides a step's rows. A `shape` leaves out the
 * simple tests on its tables and the numbers in its other conditions, so that similar steps share it.
 */
export class Signatures {
  private readonly ofBlocks = new Map<Block, BlockIdentity>();
  private readonly ofRelations = new Map<Relation, Identity>();

  constructor(
    private readonly blocks: Blocks,
    private readonly detail: Detail,
  ) {}

  /** Undefined for a step that calls a volatile function or reads a recursion. */
  of(plan: LogicalPlan): BlockIdentity | undefined {
    try {
      return this.identify(plan);
    } catch (error) {
      if (error === UNREPEATABLE) return undefined;
      throw error;
    }
  }

  private identify(plan: LogicalPlan): BlockIdentity {
    const block = this.blocks.of(plan);
    let identity = this.ofBlocks.get(block);
    if (!identity) this.ofBlocks.set(block, (identity = this.identifyBlock(block)));
    return identity;
  }

  private identifyBlock(block: Block): BlockIdentity {
    const parts = block.relations.map((relation) => this.identifyRelation(relation));
    const links = linksOf(block.conditions);
    const describe = (names: readonly Hash[]): Hash =>
      hashBlock(block, links, names, labelsIn(block, parts, names), this.detail);
    const relations = tellTwinsApart(
      parts.map(({ hash }) => hash),
      describe,
    );
    return { hash: describe(relations), relations, label: labelsIn(block, parts, relations) };
  }

  private identifyRelation(relation: Relation): Identity {
    let identity = this.ofRelations.get(relation);
    if (identity) return identity;
    if (relation.kind === 'table') identity = this.identifyTable(relation);
    else if (relation.kind === 'attached') identity = this.identifyAttached(relation.join);
    else identity = this.identifyOperator(relation.plan);
    this.ofRelations.set(relation, identity);
    return identity;
  }

  private identifyTable({ scan, conditions }: TableRelation): Identity {
    const labels = columnLabels(scan);
    const label = (id: ColumnId): Hash | undefined => labels.get(id);
    const tests =
      this.detail === 'exact'
        ? conditions.map((condition) => hashWith(condition, label))
        : conditions.filter((condition) => !asSimpleTest(condition)).map((other) => hashWith(other, label, []));
    return { hash: hashPair(hashText(scan.table.name), hashBag(tests)), label };
  }

  private identifyAttached({ type, right, mark }: Join): Identity {
    const { hash, label } = this.identify(right);
    return { hash: hashPair(hashText(type), hash), label: (id) => (id === mark?.column.id ? hash : label(id)) };
  }

  private identifyOperator(plan: LogicalPlan): Identity {
    const inputs = this.blocks.inputsOf(plan).map((input) => this.identify(input));
    const own = new Map<ColumnId, Hash>();
    const label = (id: ColumnId): Hash | undefined =>
      own.get(id) ?? (inputs.length === 1 ? inputs[0].label(id) : firstLabel(inputs, [...inputs.keys()], id));
    const details = this.describeOperator(plan, inputs, label, own);
    return { hash: hashList([hashText(plan.kind), details, ...inputs.map(({ hash }) => hash)]), label };
  }

  /** What decides an operator's rows besides its inputs. The labels of the columns that it makes go in `own`. */
  private describeOperator(
    plan: LogicalPlan,
    inputs: readonly Identity[],
    label: Identity['label'],
    own: Map<ColumnId, Hash>,
  ): Hash {
    const hashOf = (scalar: Scalar): Hash => hashWith(scalar, label);
    const order = (keys: readonly SortKey[] = []): Hash =>
      hashList(keys.map((key) => hashPair(hashOf(key.column), Number(key.descending) + 2 * Number(key.nullsFirst))));
    const call = ({ name, args, filter }: AggregateCall | WindowCall, ...details: Hash[]): Hash =>
      hashList([hashText(name), hashList(args.map(hashOf)), filter ? hashOf(filter) : 0, ...details]);
    const armColumn = ({ columns }: Arm, arm: number, position: number): Hash =>
      hashWith(columns[position], inputs[arm].label);
    switch (plan.kind) {
      case 'aggregate':
        for (const one of plan.aggregates) own.set(one.column.id, call(one, Number(one.distinct), order(one.orderBy)));
        return hashBag(plan.keys.map(hashOf));
      case 'window': {
        const window = hashPair(hashBag(plan.partitionBy.map(hashOf)), order(plan.orderBy));
        for (const one of plan.functions) {
          const { unit, start, end, exclude = '' } = one.frame;
          const ends = [start, end].map((bound) => ('value' in bound ? hashOf(bound.value) : hashText(bound.kind)));
          own.set(one.column.id, call(one, window, hashText(unit + exclude), ...ends));
        }
        return 0;
      }
      case 'limit':
        return hashList([order(plan.orderBy), plan.offset, plan.count ?? -1]);
      case 'join':
        return hashBag(plan.conditions.map(hashOf));
      case 'series':
        own.set(plan.index.id, hashList([inputs[0].hash]));
        return hashOf(plan.count);
      case 'unionAll':
        plan.columns.forEach(({ id }, at) => own.set(id, hashList(plan.arms.map((arm, i) => armColumn(arm, i, at)))));
        return 0;
      case 'sharedScan': {
        const definition = this.blocks.search.sharedDefinition(plan.id);
        if (!definition) throw UNREPEATABLE;
        for (const { column, position } of plan.columns) own.set(column.id, armColumn(definition, 0, position));
        return 0;
      }
      case 'values':
        if (plan.rows.length > MAX_VALUES_ROWS) throw UNREPEATABLE;
        plan.columns.forEach(({ id }, at) => own.set(id, hashList(plan.rows.map((row) => hashOf(row[at])))));
        return plan.rows.length;
      default:
        throw UNREPEATABLE;
    }
  }
}

function firstLabel(parts: readonly Identity[], names: readonly Hash[], id: ColumnId): Hash | undefined {
  for (let part = 0; part < parts.length; part++) {
    const label = parts[part].label(id);
    if (label !== undefined) return hashPair(names[part], label);
  }
  return undefined;
}

function labelsIn({ computed }: Block, parts: readonly Identity[], names: readonly Hash[]): Identity['label'] {
  const known = new Map<ColumnId, Hash | undefined>();
  const label = (id: ColumnId): Hash | undefined => {
    if (known.has(id)) return known.get(id);
    const value = computed.find(({ column }) => column.id === id)?.value;
    known.set(id, value ? hashWith(value, label) : firstLabel(parts, names, id));
    return known.get(id);
  };
  return label;
}

function hashWith(scalar: Scalar, label: Identity['label'], numbers?: number[]): Hash {
  const labelOf: Labeller = ({ id }: Column) => {
    const found = label(id);
    if (found === undefined) throw UNREPEATABLE;
    return found;
  };
  if (scalar.kind === 'column') return labelOf(scalar);
  if (isVolatile(scalar)) throw UNREPEATABLE;
  return hashScalar(scalar, labelOf, numbers);
}

function hashBlock(
  block: Block,
  { classes, others }: Links,
  names: readonly Hash[],
  label: Identity['label'],
  detail: Detail,
): Hash {
  const hashOf = (scalar: Scalar): Hash => hashWith(scalar, label);
  const relations = block.relations.map((relation, index) => {
    if (relation.kind !== 'attached') return names[index];
    const { conditions, mark } = relation.join;
    return hashList([names[index], hashBag(conditions.map(hashOf)), mark?.test ? hashOf(mark.test) : 0]);
  });
  const equalities = classes.map((members) => hashBag(members.map(hashOf)));
  const rest = others.map((condition) => hashWith(condition, label, detail === 'shape' ? [] : undefined));
  return hashList([hashBag(relations), hashBag(equalities), hashBag(rest)]);
}

export function signatureText({ hash }: Identity): string {
  return hash.toString(16).padStart(14, '0');
}

export function signatureOf(step: EstimatorStep): string | undefined {
  const identity = new Signatures(new Blocks(step.search), 'exact').of(step.plan);
  return identity && signatureText(identity);
}
