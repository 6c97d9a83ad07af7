import type { PlanNode } from '@planisphere/cascades';
import type { BuildSide } from '../operators/join/build-side.js';
import type { Pipeline } from '../pipeline/pipeline.js';

/** Finds the nodes of one task that gave fewer rows than they would have on their own. */
export class PartialCounts {
  /** For each node, the build sides of joins above it whose filters have dropped some of its rows. */
  private readonly causes = new Map<PlanNode, readonly BuildSide[]>();
  private readonly nodesOfPipelines = new Map<Pipeline, PlanNode[]>();

  constructor(private readonly markPartial: (node: PlanNode) => void) {}

  /**
   * Call it for each node after its children. `builds` are those of the joins in the node's chain up to and including
   * itself: these joins would have dropped whatever their filters did.
   */
  add(node: PlanNode, pipeline: Pipeline, builds: ReadonlySet<BuildSide>): void {
    const nodes = this.nodesOfPipelines.get(pipeline) ?? [];
    const inherited = node.children.flatMap((child) => this.causes.get(child) ?? []);
    const own = nodes.length === 0 ? pipeline.filteredBy : [];
    const causes = [...new Set([...inherited, ...own])].filter((build) => !builds.has(build));
    this.causes.set(node, causes);
    if (causes.length > 0) this.markPartial(node);
    nodes.push(node);
    this.nodesOfPipelines.set(pipeline, nodes);
  }

  /** A limit stops the pipeline that it reads once it has enough. */
  stopEarly(pipeline: Pipeline): void {
    for (const node of this.nodesOfPipelines.get(pipeline) ?? []) this.markPartial(node);
  }
}
