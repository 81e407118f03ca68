// For --only-changes: whether there is anything to tell since its last run.
import { distinct } from "../base/lists.ts";
import type { Changes } from "../fleet/answers/changes.ts";
import type { Judgement } from "../fleet/judge/judge.ts";
import { digestOf, type Told } from "../fleet/kept/memory-file.ts";
import type { Gap, Unchecked } from "../fleet/model/gaps.ts";

const MAX_BLIND_SPOTS = 5000;

export interface News {
  /** `everything` is for a first run, and for one that cannot rely on its memory. */
  extent: "nothing" | "changes" | "everything";
  /** Whether something cannot be checked that could be last time, and the reverse. */
  hasLostSight: boolean;
  hasRegainedSight: boolean;
  /** What to store once it is out. */
  told: Told;
}

export interface Findings {
  /** Absent if nothing could be judged. */
  judged: { judgement: Judgement; changes: Changes; notificationsOff: string | undefined } | undefined;
  gaps: Gap[];
  /** The parts of the report that failed as a whole. */
  failures: Unchecked[];
  now: number;
}

export function newsSince(earlier: Told | undefined, findings: Findings): News {
  const { judged, now } = findings;
  const blindSpots = blindSpotsOf(findings);
  const [before, present] = [new Set(earlier?.blindSpots), new Set(blindSpots)];
  // One failure can hide another gap. So a gap that is missing beside a new one may not have closed, and it is no news
  // if it shows again when that one ends.
  const missing = [...before].filter((spot) => !present.has(spot));
  const uncovered = new Set(missing.length > 0 ? earlier?.hidden : []);
  const hasLostSight = blindSpots.some((spot) => !before.has(spot) && !uncovered.has(spot));
  const hasRegainedSight = judged !== undefined && !hasLostSight && missing.length > 0;
  const hidden = hasRegainedSight ? [] : distinct([...missing, ...(earlier?.hidden ?? [])]).slice(0, MAX_BLIND_SPOTS);
  const sight = { hasLostSight, hasRegainedSight };
  // A run that saw nothing has told of no problem, so the next begins where the one before it ended.
  if (!judged) {
    const told = { ...earlier, blindSpots: distinct([...before, ...blindSpots]) };
    return { ...sight, extent: hasLostSight ? "everything" : "nothing", told };
  }

  const { changeOf, gone, removed, notice, look } = judged.changes;
  const told = look === undefined ? { ...earlier, blindSpots, hidden } : { look, at: now, blindSpots, hidden };
  if (earlier?.look === undefined || notice) return { ...sight, extent: "everything", told };
  const hasChanges = gone.length + removed.length > 0 || judged.judgement.problems.some(changeOf);
  return { ...sight, extent: hasChanges || hasLostSight || hasRegainedSight ? "changes" : "nothing", told };
}

/** The words of a gap hold ages and counts, which change by themselves. So it is known by its kind and its resources. */
function blindSpotsOf({ judged, gaps, failures }: Findings): string[] {
  if (!judged) return [digestOf("everything")];
  const ofGaps = gaps.flatMap(({ source, code, resources = [], what }) => {
    // Which resources the requests run out on differs from run to run.
    if (resources.length > 0 && code !== "skipped") return resources.map(({ id }) => `${source} ${code} ${id}`);
    return code === "missing" || code === "failed" ? `${source} ${code} ${what}` : `${source} ${code}`;
  });
  const { judgement, notificationsOff } = judged;
  const others = [
    ...failures.map(({ what }) => what),
    notificationsOff && "notifications",
    judgement.accepted.mistake && "accepted file",
    judgement.backups?.hasStoppedRecording ? "backup records" : undefined,
  ];
  return distinct([...others, ...ofGaps])
    .map(digestOf)
    .sort()
    .slice(0, MAX_BLIND_SPOTS);
}
