import { distinct } from "../../base/lists.ts";
import { isShown } from "../model/privacy.ts";
import type { Survey } from "../read/survey.ts";
import { readScopeOfOne } from "../resolve/scope.ts";
import { assess } from "./assess.ts";
import { BLOCKER_LABELS } from "./blocker.ts";

/** The impact of stopping a guest in a few words. */
export interface ImpactSummary {
  label: string;
  /** The most pressing first. They hold no text from Pulse. */
  points: string[];
}

export async function summariseImpact(survey: Survey, guestId: string): Promise<ImpactSummary> {
  const { resource, inventory } = await readScopeOfOne(survey, guestId);
  if (!resource || !isShown(resource)) return { label: "Impact", points: ["not checked"] };
  const { verdict, blockers, stops } = await assess(survey, resource, inventory);
  const alsoStops = stops.length > 0 ? [`stops ${stops.length} more`] : [];
  if (verdict === "unknown") return { label: "Impact", points: ["not fully checked", ...alsoStops] };
  if (verdict === "no_blocker_seen")
    return { label: "Impact", points: ["no blocker seen", ...alsoStops, "Pulse cannot see HA"] };
  const reasons = distinct(blockers.map(({ kind }) => BLOCKER_LABELS[kind]));
  return { label: "Wait", points: [...reasons, ...alsoStops, ...(survey.unchecked() ? ["not fully checked"] : [])] };
}
