// The top of the report: the verdict, and what it rests on.
import { countBy } from "../../base/lists.ts";
import type { Unchecked } from "../../fleet/model/gaps.ts";
import type { Briefing } from "../../report/briefing.ts";
import type { ReportToRead } from "../../report/report.ts";
import { shortfallOf, tallyOf } from "../attention-words.ts";
import { inWordsOfReport } from "../notices.ts";
import { counted, type Tone } from "../words.ts";

export interface Top {
  badges: [Tone, string][];
  /** What was checked, and what to know before relying on the verdict. */
  basis: string[];
  unchecked: Unchecked[];
  notCovered: string[];
}

export function topOf(report: ReportToRead): Top {
  return {
    badges: badgesOf(report),
    basis: report.briefing ? basisOf(report, report.briefing) : [],
    unchecked: report.unchecked.map(({ what, why }) => ({ what, why: inWordsOfReport(why) })),
    notCovered: report.notCovered.map(inWordsOfReport),
  };
}

/** The badges count all that was found, whether or not it is shown. */
function badgesOf({ status, briefing, unchecked, notificationsOff }: ReportToRead): [Tone, string][] {
  if (!briefing) return [["critical", "Nothing could be checked"]];
  const { problems, storage, backups, inventory } = briefing;
  const badges = tallyOf(countBy(problems, ({ severity }) => severity));
  if (status === "ok") badges.push(["good", "Nothing needs attention"]);
  else if (problems.length === 0 && unchecked.length === 0) badges.push(["good", "No problems now"]);

  const filling = storage.stores.filter(({ severity }) => severity).length;
  if (filling > 0) badges.push(["warning", `${counted(filling, "store")} to watch`]);
  if (backups.notes.length > 0) badges.push(["neutral", `${counted(backups.notes.length, "note")} on backups`]);
  if (unchecked.length > 0) badges.push(shortfallOf(inventory.current));
  if (notificationsOff) badges.push(["warning", "Pulse notifies nobody"]);
  return badges;
}

function basisOf({ backups, storage, notificationsOff }: ReportToRead, briefing: Briefing): string[] {
  const { inventory, openAlerts, minor } = briefing;
  const guests = Object.entries(backups?.protection ?? {})
    .filter(([state]) => state !== "unknown" && state !== "not_checked")
    .reduce((sum, [, count]) => sum + count, 0);
  const stores =
    storage?.stores.filter(({ usedPercent, staleFor }) => usedPercent !== undefined && !staleFor).length ?? 0;
  const checked = [
    inventory.current > 0 && counted(inventory.current, "resource"),
    stores > 0 && (stores === 1 ? "1 store or filesystem" : `${stores} stores or filesystems`),
    openAlerts !== undefined && `Pulse's alerts (${openAlerts || "none"} open)`,
    guests > 0 && `the backups of ${counted(guests, "guest")}`,
  ].filter((part) => part !== false);
  return [
    checked.length > 0 && `Checked ${new Intl.ListFormat("en-GB").format(checked)}.`,
    minor.length > 0 && `Not counted as problems: ${minor.length} under “Stopped, and minor faults”.`,
    inventory.stale > 0 && `The readings of ${counted(inventory.stale, "resource")} are not current.`,
    backups?.notice,
    notificationsOff,
  ].filter((sentence) => typeof sentence === "string");
}
