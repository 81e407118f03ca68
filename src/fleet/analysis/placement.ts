// Fits guests into the free memory of other nodes.

export interface Placement<Guest, Node> {
  /** The guests that each node takes, in the order in which they were placed. */
  taken: Map<Node, Guest[]>;
  unplaced: Guest[];
}

export interface Puzzle<Guest, Node> {
  /** The memory that each guest needs, and that each node has free. */
  needs: Map<Guest, number>;
  free: Map<Node, number>;
  canRunOn(guest: Guest, node: Node): boolean;
  /** A guest goes to the node for which this is lowest, of those that can take it. At 0, it belongs on that node. */
  drawback(guest: Guest, node: Node): number;
}

/**
 * Places the guests that belong on some node first, so that no other takes their room, and otherwise the largest first.
 * Of the nodes that suit it best, each goes to the one with the most memory left, which spreads the load. If that leaves
 * a guest over, each goes to the tightest such node instead, which wastes less, and then to the tightest of all.
 */
export function place<Guest, Node>(puzzle: Puzzle<Guest, Node>): Placement<Guest, Node> {
  const spread = placeBy(puzzle, (a, b) => b - a);
  if (spread.unplaced.length === 0) return spread;
  const packed = [puzzle, { ...puzzle, drawback: () => 0 }].map((each) => placeBy(each, (a, b) => a - b));
  return packed.reduce((best, each) => (each.unplaced.length < best.unplaced.length ? each : best), spread);
}

function placeBy<Guest, Node>(
  { needs, free, canRunOn, drawback }: Puzzle<Guest, Node>,
  compareMemoryLeft: (a: number, b: number) => number,
): Placement<Guest, Node> {
  const bins = [...free].map(([node, left]) => ({ node, left, guests: [] as Guest[] }));
  const unplaced: Guest[] = [];
  const largestFirst = [...needs].sort(([, a], [, b]) => b - a);
  const belongsSomewhere = ([guest, need]: [Guest, number]): boolean =>
    bins.some(({ node, left }) => left >= need && drawback(guest, node) === 0);
  const inOrder = [...largestFirst.filter(belongsSomewhere), ...largestFirst.filter((each) => !belongsSomewhere(each))];
  for (const [guest, need] of inOrder) {
    const candidates = bins.filter(({ node, left }) => left >= need && canRunOn(guest, node));
    const [chosen] = candidates.sort(
      (a, b) => drawback(guest, a.node) - drawback(guest, b.node) || compareMemoryLeft(a.left, b.left),
    );
    if (chosen) {
      chosen.left -= need;
      chosen.guests.push(guest);
    } else unplaced.push(guest);
  }
  return { taken: new Map(bins.map(({ node, guests }) => [node, guests])), unplaced };
}
