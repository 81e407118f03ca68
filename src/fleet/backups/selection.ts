// Which of all that is known about backups is a problem to tell.
import { distinct, groupBy } from "../../base/lists.ts";
import type { Inventory } from "../inventory.ts";
import type { Resource } from "../resource.ts";
import type { Survey } from "../survey.ts";
import { type Entry, seriesOf } from "./ledger.ts";
import type { BackupProblem, ProblemTeller } from "./problems.ts";
import type { Verdict } from "./protection.ts";
import { type Posture, readLastRecords } from "./reading.ts";
import { isFailure } from "./records.ts";
import { concerns } from "./scope.ts";

/** Those of the period, and a newest copy that failed verification, however old it is. */
export function failuresIn(entries: Entry[], from: number): Entry[] {
  const copies = groupBy(
    entries.filter(({ kind, outcome }) => kind === "backup" && outcome !== "running"),
    seriesOf,
  );
  const isCorrupt = (entry: Entry): boolean =>
    entry.outcome === "verification_failed" && copies.get(seriesOf(entry))?.[0] === entry;
  return entries.filter((entry) => isFailure(entry) && ((entry.time ?? from) >= from || isCorrupt(entry)));
}

export function untold(verdicts: Verdict[], foreign: Verdict[], failures: Entry[]): Verdict[] {
  const corrupt = failures
    .filter(({ outcome }) => outcome === "verification_failed")
    .map(({ resource }) => resource?.id);
  const told = new Set(foreign.map(({ guest }) => guest.id));
  return verdicts.filter(
    ({ state, guest }) =>
      !["protected", "not_checked"].includes(state) &&
      !told.has(guest.id) &&
      !(state === "attention" && corrupt.includes(guest.id)),
  );
}

export async function strangers(
  survey: Survey,
  stored: Posture[],
  inventory: Inventory,
  only: Resource | undefined,
  teller: ProblemTeller,
): Promise<BackupProblem[]> {
  const unknown = stored.filter(
    ({ subjectResourceId, state }) =>
      !inventory.get(subjectResourceId) && (inventory.whole || (!only && state !== "protected")),
  );
  const records = await readLastRecords(
    survey,
    inventory.whole ? distinct(unknown.map(({ subjectResourceId }) => subjectResourceId)) : [],
  );
  const byId = groupBy(records, ({ subjectId }) => subjectId);
  return unknown.flatMap((posture) => {
    const own = byId.get(posture.subjectResourceId) ?? [];
    const record = own.find(({ name, vmid }) => name && name !== vmid) ?? own[0];
    const isWanted = !only || own.some((each) => concerns({ ...each, resource: undefined }, only, inventory));
    return isWanted ? [teller.stranger(posture, record)] : [];
  });
}
