// Fits guests into the free memory of other nodes.

export interface Placement<Guest, Node> {
  /** The guests that each node takes, largest first. */
  taken: Map<Node, Guest[]>;
  unplaced: Guest[];
}

export interface Puzzle<Guest, Node> {
  /** The memory that each guest needs, and that each node has free. */
  needs: Map<Guest, number>;
  free: Map<Node, number>;
  canRunOn(guest: Guest, node: Node): boolean;
}

/**
 * Places the largest guest first. Each goes to the node with the most memory left, which spreads the load. If that
 * leaves a guest over, each goes to the tightest node that can take it instead, which wastes less.
 */
export function place<Guest, Node>(puzzle: Puzzle<Guest, Node>): Placement<Guest, Node> {
  const spread = placeBy(puzzle, (a, b) => b - a);
  if (spread.unplaced.length === 0) return spread;
  const packed = placeBy(puzzle, (a, b) => a - b);
  return packed.unplaced.length < spread.unplaced.length ? packed : spread;
}

function placeBy<Guest, Node>(
  { needs, free, canRunOn }: Puzzle<Guest, Node>,
  compareMemoryLeft: (a: number, b: number) => number,
): Placement<Guest, Node> {
  const bins = [...free].map(([node, left]) => ({ node, left, guests: [] as Guest[] }));
  const unplaced: Guest[] = [];
  for (const [guest, need] of [...needs].sort(([, a], [, b]) => b - a)) {
    const candidates = bins.filter(({ node, left }) => left >= need && canRunOn(guest, node));
    const [chosen] = candidates.sort((a, b) => compareMemoryLeft(a.left, b.left));
    if (chosen) {
      chosen.left -= need;
      chosen.guests.push(guest);
    } else unplaced.push(guest);
  }
  return { taken: new Map(bins.map(({ node, guests }) => [node, guests])), unplaced };
}
