// A store's size changes when it is enlarged, and all the time if it shares a pool, as a ZFS dataset does.
import { type Point, pairs, peaksOf, type Series } from "../../model/series.ts";

/** What Pulse keeps of a disk. Only a store has `size` and `free`. */
export interface DiskHistory {
  /** In percent of its size at the time. */
  used: Series;
  /** In bytes. */
  size: Series;
  free: Series;
}

/** A size that falls by less than this share has only been rounded. */
const ROUNDING = 1e-6;

/** The peaks of a disk in percent of `presentSize`, so that their growth tells when it is full. */
export function inPresentSize({ used, size, free }: DiskHistory, presentSize = 0, sharesPool = false): Point[] {
  const sizes = size.filter(({ low }) => low > 0);
  const latest = sizes.at(-1)?.value ?? presentSize;
  const shrinks = sharesPool || pairs(sizes).some(([before, after]) => after.value < before.value * (1 - ROUNDING));
  if (!latest) return peaksOf(used);
  const sizeAt = new Map(sizes.map(({ time, low }) => [time, low]));
  const inBytes = used.map(({ time, peak }) => ({ time, size: sizeAt.get(time) ?? latest, share: peak / 100 }));
  // Enlarging a store slows its growth in percent. By its free space, that would look like a clean-up.
  if (!shrinks) return inBytes.map(({ time, size, share }) => ({ time, value: 100 * share * (size / latest) }));

  // What shrinks is full when its free space is gone, whoever took it.
  const left = free.length > 0 ? free : inBytes.map(({ time, size, share }) => ({ time, low: size * (1 - share) }));
  return left.map(({ time, low }) => ({ time, value: 100 - (100 * low) / (presentSize || latest) }));
}
