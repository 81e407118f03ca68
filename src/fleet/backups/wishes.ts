import { HOUR } from "../../base/time.ts";
import type { Symptom } from "../checks/symptom.ts";
import type { AlertSettings } from "../model/alert-settings.ts";

const DEFAULT_STALE_HOURS = 72;

/** What the user has told Pulse about backups. It holds whether or not Pulse's own backup alerts are on. */
export class Wishes {
  constructor(private readonly settings: AlertSettings["backupDefaults"]) {}

  /** The age at which a backup is stale. */
  get staleAfter(): number {
    return (this.settings?.staleHours || DEFAULT_STALE_HOURS) * HOUR;
  }

  /** An orphan is a backup under a VMID, or a PBS host's name, that leads to no resource. */
  silenceOf(vmid: string | undefined, isListed: boolean): Symptom["silencedBy"] {
    if (vmid === undefined) return undefined;
    const isIgnoredOrphan = !isListed && this.settings?.alertOrphaned === false;
    const isIgnored = this.settings?.ignoreVMIDs.some((entry) => matches(entry.trim(), vmid));
    return isIgnored || isIgnoredOrphan ? "user" : undefined;
  }
}

/** As in Pulse, `10*` matches every VMID that begins with 10, and `*` alone matches none. */
function matches(entry: string, vmid: string): boolean {
  return entry.endsWith("*") ? entry.length > 1 && vmid.startsWith(entry.slice(0, -1)) : entry === vmid;
}
