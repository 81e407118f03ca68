import { ownsPool } from "../../model/disks.ts";
import type { Resource } from "../../model/resource.ts";
import type { RowSymptom } from "./row-symptom.ts";
import { meaningOf, type States, stateSymptoms, unknownState } from "./states.ts";

/** Pulse writes UNKNOWN for a pool of which it has only the list of datasets. */
const ZFS_STATES: States = {
  fine: ["online", "healthy", "avail", "inuse", "spare", "unknown"],
  warning: ["degraded"],
  critical: ["faulted", "failed", "offline", "removed", "unavail", "suspended", "missing"],
};

type Pool = NonNullable<NonNullable<Resource["row"]["storage"]>["zfsPool"]>;

export function zfsSymptoms({ row }: Resource): RowSymptom[] {
  const { zfsPool: pool, zfsPoolState, risk } = row.storage ?? {};
  if (!pool) return stateSymptoms("zfs", "Its ZFS pool", zfsPoolState, ZFS_STATES);
  const subject = `${ownsPool(row) ? "" : "Its host's "}ZFS pool ${pool.name}`;
  const riskCodes = risk?.reasons.map(({ code }) => code) ?? [];
  return [
    ...poolStateSymptoms(subject, pool),
    ...(riskCodes.includes("zfs_scan_errors") ? [] : scanSymptoms(subject, pool)),
    ...(riskCodes.length > 0 ? [] : errorSymptoms(subject, pool)),
  ];
}

function poolStateSymptoms(subject: string, { state = "UNKNOWN", devices }: Pool): RowSymptom[] {
  const members = devices.map(({ name, missing, state = "UNKNOWN" }) => {
    return { name, state: missing ? "MISSING" : state, meaning: missing ? "critical" : meaningOf(state, ZFS_STATES) };
  });
  const meaning = meaningOf(state, ZFS_STATES);
  // A mirror is degraded only because of a disk in it, so that disk is the one to name.
  const broken = members.filter((member) => member.meaning === "critical");
  const unexplained = members.filter((member) => !member.meaning);
  const symptoms = unexplained.map((member) => unknownState("zfs", `ZFS device ${member.name}`, member.state));
  if (!meaning) symptoms.push(unknownState("zfs", subject, state));
  if (broken.length === 0 && (meaning === "fine" || !meaning)) return symptoms;

  const causes = broken.map((member) => `${member.name} ${member.state}`).join(", ");
  // A pool stays online without its cache or a spare.
  const isMild = meaning === "fine" || (meaning === "warning" && broken.length === 0);
  const message = `${subject} is ${state}${causes && `, with ${causes}`}`;
  return [{ kind: "zfs", severity: isMild ? "warning" : "critical", message, headline: true }, ...symptoms];
}

/** Proxmox gives the last scrub only as a sentence, in which Pulse does not look for errors. */
function scanSymptoms(subject: string, { scan = "" }: Pool): RowSymptom[] {
  const errors = /\bwith ([1-9]\d*) errors?\b/.exec(scan)?.[1];
  if (!errors) return [];
  return [{ kind: "zfs", severity: "critical", message: `${subject} had ${errors} errors in its last scan` }];
}

function errorSymptoms(subject: string, pool: Pool): RowSymptom[] {
  const counters = [pool, ...pool.devices];
  if (!counters.some((each) => each.readErrors || each.writeErrors || each.checksumErrors)) return [];
  return [{ kind: "zfs", severity: "warning", message: `${subject} has read, write or checksum errors` }];
}
