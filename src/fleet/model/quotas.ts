import type { ResourceRow } from "../../pulse/monitoring/resources.ts";

const DECIMAL_UNITS = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/** One limit of a Kubernetes ResourceQuota. */
export interface Quota {
  /** Such as "pods 34 of 80". */
  text: string;
  /** 1 when it is used up. */
  share: number;
}

/** The limits of a quota, the fullest first. */
export function quotasOf({ kubernetes }: ResourceRow): Quota[] {
  const quotas = Object.entries(kubernetes?.hard ?? {}).map(([name, hard = "0"]) => {
    const used = kubernetes?.used[name] ?? "0";
    // A limit of 0 forbids something on purpose. With none of it used, the share is not a number.
    return { text: `${name} ${used} of ${hard}`, share: quantityOf(used) / quantityOf(hard) || 0 };
  });
  return quotas.sort((a, b) => b.share - a.share);
}

/** Reads a Kubernetes quantity, such as "500m", "96Gi" or "1e3". */
function quantityOf(text: string): number {
  const [, digits, unit = ""] = /^(.*\d)([a-z]*)$/i.exec(text) ?? [];
  if (BINARY_UNITS.includes(unit)) return Number(digits) * 1024 ** BINARY_UNITS.indexOf(unit);
  if (!DECIMAL_UNITS.includes(unit)) return Number.NaN;
  const exponent = 3 * (DECIMAL_UNITS.indexOf(unit) - DECIMAL_UNITS.indexOf(""));
  // Multiplying by 0.001 would not be exact, and "2000m" must equal "2".
  return Number(`${digits}e${exponent}`);
}
