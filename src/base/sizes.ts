import prettyBytes from "pretty-bytes";
import { round } from "./numbers.ts";

/** Such as `512 MiB` or `1.82 TiB`. */
export function sizeInWords(bytes: number): string {
  return prettyBytes(bytes, { binary: true });
}

/** For a field whose name says its unit. */
export function inGiB(bytes: number): number {
  return round(bytes / 2 ** 30) ?? 0;
}
