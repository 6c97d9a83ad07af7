/** A node's box. `x` is its centre, counted in box widths, and `depth` its level from the root. */
export interface Placed<Node> {
  readonly node: Node;
  readonly depth: number;
  x: number;
  readonly children: readonly Placed<Node>[];
}

interface Subtree<Node> {
  readonly root: Placed<Node>;
  /** Root first. */
  readonly boxes: readonly Placed<Node>[];
}

/** Puts each subtree as close to those on its left as their outlines allow, and each parent over its children. */
function place<Node extends { readonly children: readonly Node[] }>(node: Node, depth: number): Subtree<Node> {
  const rightmost = new Map<number, number>();
  const subtrees = node.children.map((child) => place(child, depth + 1));
  for (const { boxes } of subtrees) {
    const overlap = boxes.reduce(
      (most, box) => Math.max(most, (rightmost.get(box.depth) ?? -Infinity) + 1 - box.x),
      -Infinity,
    );
    for (const box of boxes) {
      if (overlap > -Infinity) box.x += overlap;
      rightmost.set(box.depth, Math.max(box.x, rightmost.get(box.depth) ?? -Infinity));
    }
  }
  const children = subtrees.map(({ root }) => root);
  const x = children.length === 0 ? 0 : (children[0].x + children[children.length - 1].x) / 2;
  const root = { node, depth, x, children };
  return { root, boxes: [root, ...subtrees.flatMap(({ boxes }) => boxes)] };
}

/** Every node's place, root first, with the leftmost at 0. No two boxes of a level overlap. */
export function layOutTree<Node extends { readonly children: readonly Node[] }>(root: Node): readonly Placed<Node>[] {
  const { boxes } = place(root, 0);
  const left = boxes.reduce((least, { x }) => Math.min(least, x), Infinity);
  for (const box of boxes) box.x -= left;
  return boxes;
}
