import type { StoreRow } from "../../fleet/answers/forecast-storage.ts";
import type { BackupItem } from "../../fleet/answers/get-backup-status.ts";
import type { History } from "../../fleet/answers/get-history.ts";
import type { Updates } from "../../fleet/answers/report.ts";
import type { Identity } from "../../fleet/resources/identity.ts";
import { toneOf } from "../attention-words.ts";
import { nameOf, reasonOf, verdictOf } from "../forecast-words.ts";
import { counted, dotted, type Line, timeOf } from "../words.ts";

const BACKUP_LABELS = new Map([
  ["verification_failed", "failed"],
  ["replication_failed", "replication"],
]);

function subjectOf({ name, id, host }: Identity): Pick<Line, "subject" | "host"> {
  return { subject: name ?? id ?? "Unnamed", host };
}

export function backupLine(backup: BackupItem): Line {
  const { problem, kind, resource, host, at, lastSuccessAt, reason, notice, succeededSince, count } = backup;
  return {
    tone: toneOf(backup.severity),
    label: BACKUP_LABELS.get(problem) ?? problem.replaceAll("_", " "),
    ...subjectOf(resource ?? { name: "Backup job", host }),
    text: reason ?? notice,
    detail: dotted(
      problem === "verification_failed" && "failed verification",
      resource && kind !== "backup" && kind?.replaceAll("_", " "),
      at ? timeOf(at) : undefined,
      count && counted(count, "time"),
      succeededSince && "has succeeded since",
      lastSuccessAt ? `last success ${timeOf(lastSuccessAt)}` : lastSuccessAt === null && "no success known",
      resource?.inInventory === false && "not in the inventory",
    ),
  };
}

export function storeLine(store: StoreRow): Line {
  const [tone, label] = verdictOf(store);
  return { tone, label, subject: nameOf(store), host: store.host, text: reasonOf(store) };
}

export function updateLine(resource: Updates["resources"][number]): Line {
  return { tone: "neutral", label: "update", ...subjectOf(resource), text: resource.updates };
}

export function changeLine(item: History["items"][number]): Line {
  const about = { ...subjectOf(item.resource), text: item.message ?? item.notice };
  if ("severity" in item) {
    const { severity, state, began, ended, flaps, count } = item;
    const isOver = state === "resolved";
    return {
      tone: flaps ? "warning" : isOver ? "good" : toneOf(severity),
      label: flaps ? "flapping" : isOver ? "resolved" : severity,
      ...about,
      detail: dotted(
        began && `began ${timeOf(began)}`,
        ended && `${isOver ? "ended" : "last ended"} ${timeOf(ended)}`,
        flaps && `ended ${counted(flaps, "time")}`,
        count && counted(count, "alert"),
      ),
    };
  }
  const { what, from, to, at, times } = item;
  return {
    tone: to === "offline" ? "warning" : "neutral",
    label: what,
    ...about,
    text: to ? `${from ?? "unknown"} → ${to}` : about.text,
    detail: dotted(at && timeOf(at), times && counted(times, "time")),
  };
}
