import pMap from "p-map";

const AT_ONCE = 6;

/** Works on a few items at a time. Keeps their order, and starts nothing new after a failure. */
export function mapConcurrently<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return pMap(items, (item) => work(item), { concurrency: AT_ONCE });
}
