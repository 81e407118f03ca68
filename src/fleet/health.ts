import { distinct, rankIn } from "../base/lists.ts";
import { bySeverity, type Concern, SEVERITIES, tell, toTroubles } from "./concerns.ts";
import type { Inventory } from "./inventory.ts";
import type { Presenter } from "./presenter.ts";
import type { Resource } from "./resource.ts";

const MAX_WHY = 140;

export interface Health {
  /** Why it is unwell, in a few words. */
  why: string | undefined;
  /** The lower, the worse. */
  rank: number;
  /** Those of the status words that are not Pulse's own, and hold for it. */
  words: string[];
}

/** From a resource's own concerns. Pulse's status is no guide: an unhealthy container is `online`. */
export function healthOf(resource: Resource, concerns: Concern[], inventory: Inventory, show: Presenter): Health {
  const { status, staleSince, localOnly } = resource;
  const stale = staleSince ? ["stale"] : [];
  const troubles = toTroubles(concerns, inventory).sort(bySeverity);
  const [worst] = troubles;
  if (!worst) {
    if (staleSince)
      return {
        why: `Only stale: its data is ${show.age(staleSince)} old`,
        rank: SEVERITIES.length,
        words: ["unwell", ...stale],
      };
    return status === "online"
      ? { why: undefined, rank: SEVERITIES.length + 2, words: ["well"] }
      : { why: undefined, rank: SEVERITIES.length + 1, words: [] };
  }
  const isStopped = concerns.some(({ kind }) => kind === "stopped") && status === "offline";
  const words = ["unwell", ...stale, ...(isStopped && troubles.length === 1 ? [] : ["faulty"])];
  const rank = rankIn(SEVERITIES, worst.severity);
  // Its status is shown anyway, and a `why` that adds nothing to it would only hint at the withheld.
  if (localOnly)
    return {
      why: concerns.every(({ minor, alert }) => !alert && (minor || status !== "online"))
        ? undefined
        : `A ${worst.severity} problem, withheld as local-only`,
      rank,
      words,
    };
  const told = distinct(troubles.map(tell)).map((message) =>
    show.text(message, Math.max(60, MAX_WHY / troubles.length)),
  );
  const more = told.splice(3).length;
  return { why: `${told.join("; ")}${more > 0 ? `; and ${more} more` : ""}`, rank, words };
}
