// The top of the report: the verdict, and what it rests on.

import { forDisplay } from "../../base/display.ts";
import { countBy, distinct } from "../../base/lists.ts";
import type { ReportToRead } from "../../report/report.ts";
import { setAsideTally, shortfallOf, tallyOf } from "../attention-words.ts";
import { counted, type Tone } from "../words.ts";

export function titleOf({ name, limitedTo }: ReportToRead): string {
  return forDisplay(`Pulse report${name ? ` (${name})` : ""}${limitedTo ? ` for ${limitedTo}` : ""}`);
}

/** A report of only the changes does not repeat what could not be checked last time either. */
export function limitsToTell({
  brief,
  unchecked,
  notCovered,
}: ReportToRead): Pick<ReportToRead, "unchecked" | "notCovered"> {
  if (!brief) return { unchecked, notCovered };
  return { unchecked: brief.hasLostSight || brief.hasRegainedSight ? unchecked : [], notCovered: [] };
}

/** The badges count all that was found, whether or not it is shown. */
export function badgesOf({ status, contents, unchecked, notificationsOff }: ReportToRead): [Tone, string][] {
  if (!contents) return [["critical", "Nothing could be checked"]];
  const { problems, setAside, storage, backups, inventory } = contents;
  const badges = tallyOf(countBy(problems, ({ severity }) => severity));
  if (status === "ok") badges.push(["good", "Nothing needs attention"]);
  else if (backups.areUnrecorded) badges.push(["warning", "Pulse has stopped recording backups"]);
  else if (problems.length === 0 && unchecked.length === 0)
    badges.push(["good", setAside.length > 0 ? "No other problems now" : "No problems now"]);

  badges.push(...setAsideTally(countBy(setAside, ({ state }) => state)));
  const filling = storage.stores.filter(({ severity }) => severity).length;
  if (filling > 0) badges.push(["warning", `${counted(filling, "store")} to watch`]);
  if (backups.notes.length > 0) badges.push(["neutral", `${counted(backups.notes.length, "note")} on backups`]);
  if (unchecked.length > 0) badges.push(shortfallOf(inventory.current));
  if (notificationsOff) badges.push(["warning", "Pulse notifies nobody"]);
  return badges;
}

/** What was checked, and what to know before relying on the verdict. */
export function basisOf({ contents, backups, storage, notificationsOff, notices, brief }: ReportToRead): string[] {
  if (!contents) return [];
  if (brief) return distinct([brief.hasLostSight ? notificationsOff : undefined, ...notices]);
  const { inventory, openAlerts, minor } = contents;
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
    // Where there is nothing to count, the section on backups says why.
    (backups?.resourcesBackedUp !== undefined || contents.backups.areUnrecorded) && backups?.notice,
    notificationsOff,
    ...notices,
  ].filter((sentence) => typeof sentence === "string");
}
