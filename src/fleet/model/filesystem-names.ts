// A mount path is shown only with `--reveal-addresses`. These names tell filesystems apart without it.
import { sizeInWords } from "../../base/sizes.ts";
import type { Filesystem } from "./usage.ts";

/**
 * Names a filesystem as `/`, by its drive letter, or by its size. Those of one size are numbered in the order of their
 * mount paths, which does not change as they fill. `all` are the filesystems of its resource.
 *
 * Masking takes `/` for a path, so put the label into a result as `ifDisclosed("paths", mount, label)`.
 */
export function filesystemLabel(filesystem: Filesystem, all: Filesystem[]): string {
  const label = plainLabel(filesystem);
  const namesakes = all.filter((other) => plainLabel(other) === label).map(({ mount = "" }) => mount);
  return namesakes.length > 1 ? `${label} #${namesakes.sort().indexOf(filesystem.mount ?? "") + 1}` : label;
}

function plainLabel({ mount = "", total }: Filesystem): string {
  if (mount === "/") return mount;
  const drive = /^([a-z]:)[\\/]?$/i.exec(mount)?.[1];
  return drive ?? (total ? sizeInWords(total) : "unknown size");
}
