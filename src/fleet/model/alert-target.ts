// An alert may be raised on one resource and be about another, or about a part. Only its subject's id, its subject's
// name or its message then says which.
import type { Alert } from "./alert.ts";
import { disksOf } from "./disks.ts";
import type { Inventory } from "./inventory.ts";
import { datastoresOf, jobNamedIn } from "./pbs-jobs.ts";
import { slug } from "./platform-ids.ts";
import type { Resource } from "./resource.ts";
import { filesystemWithHistory } from "./stores.ts";
import { isHost } from "./types.ts";

export interface AlertTarget {
  /** Absent for something that Pulse does not list, such as a deleted container. */
  resource: Resource | undefined;
  /** A mount path, or the slug of a pool or a sensor. */
  part?: string | undefined;
  /** The kind of alert that it amounts to, where its own kind covers several faults. */
  kind?: string;
}

/** A host's alert is on `agent:ID/disk:MOUNT`, and a guest's on `GUEST-disk-MOUNT-DEVICE`. */
const FILESYSTEM_IN_SUBJECT = /(?:\/disk:|-disk-)(.+)$/;

/** `owner` is the resource that the alert's subject leads to. */
export function targetOf(alert: Alert, owner: Resource | undefined, inventory: Inventory): AlertTarget {
  const { kind, subject } = alert;
  const id = subject.id ?? "";
  const pool = /\/zfs-pool:([^/]+)/.exec(id)?.[1];
  if (pool) return { resource: owner, part: pool, kind: "zfs-pool-state" };
  // An alert about a container that has gone is put down to its host, but is not about that host.
  const isOfContainer = kind.startsWith("docker-container") || /^docker:.+\//.test(id);
  if (!owner || (isOfContainer && isHost(owner))) return { resource: undefined };
  // Pulse raises the incident of a dataset under the kind that it uses for pools.
  if (owner.row.storage?.type === "zfs-dataset" && kind === "zfs-pool-state")
    return { resource: owner, kind: "resource-incident" };
  if (/^backup-(posture|storage)-incident$/.test(kind)) return datastoreNamedIn(alert, owner, inventory);
  if (/^(disk-health|disk-wearout|diskTemperature)$/.test(kind))
    return { resource: diskNamedIn(id, owner, inventory) ?? owner };
  if (kind === "disk" || kind === "usage") return { resource: owner, part: mountNamedIn(alert, owner) };
  return { resource: owner, part: /\/custom:(.+)$/.exec(id)?.[1] };
}

/** The words of a PBS's own alerts, which Pulse raises in place of those of its datastores, by the code of their risk. */
const RISKS_OF_SERVER = {
  capacity_runway_low: "has datastore capacity risk",
  pbs_datastore_error: "has datastore errors",
  pbs_datastore_state: "has degraded datastore availability",
};

function datastoreNamedIn({ message }: Alert, owner: Resource, inventory: Inventory): AlertTarget {
  const job = jobNamedIn(message);
  if (job) return { resource: owner, part: job, kind: "pbs_job_failed" };
  const [code] = Object.entries(RISKS_OF_SERVER).find(([, words]) => message.includes(words)) ?? [];
  const affected = /Affects \d+ backup datastores?: (.+)/.exec(message)?.[1]?.split(", ") ?? [];
  const named = [owner, ...datastoresOf(owner, inventory)].filter(
    ({ row, name }) => row.storage && (message.includes(`PBS datastore ${name} `) || affected.includes(name)),
  );
  // The alert names every datastore that has any risk.
  const datastore = named.find(({ row }) => row.storage?.risk?.reasons.some((each) => each.code === code)) ?? named[0];
  if (!datastore) return { resource: owner, kind: code ? "backup-posture-incident" : "resource-incident" };
  const isFull = code === "capacity_runway_low" || /^PBS datastore \S+ is \d+% full/.test(message);
  return { resource: datastore, ...(isFull && { kind: "usage" }) };
}

/** An agent's alert about a disk is raised on the host, with a subject such as `agent:ID/disk:sda`. */
function diskNamedIn(subjectId: string, host: Resource, inventory: Inventory): Resource | undefined {
  const device = /\/disk(?:_temp)?:(?:dev-)?(.+)$/.exec(subjectId)?.[1];
  if (!device) return undefined;
  return disksOf(host, inventory).find(
    ({ row }) => slug(row.physicalDisk?.devPath ?? "").replace(/^dev-/, "") === device,
  );
}

function mountNamedIn({ subject: { id = "", name = "" }, message }: Alert, resource: Resource): string | undefined {
  const key = resource.links.platformIds.includes(id) ? undefined : FILESYSTEM_IN_SUBJECT.exec(id)?.[1];
  const named = resource.filesystems.find(({ mount }) => `${name} ${message}`.includes(`(${mount})`));
  return mountOfKey(key, resource) ?? named?.mount ?? key ?? filesystemWithHistory(resource)?.mount;
}

/** The filesystem that Pulse means by a name in an alert's subject, or in the key of an override. */
export function mountOfKey(key: string | undefined, { filesystems }: Resource): string | undefined {
  if (key === undefined) return undefined;
  return filesystems.find(({ mount = "", device = "" }) => {
    // Nothing is left of `/` in a key. Pulse then writes "unknown" for a host, and "root" for a guest.
    const ofMount = mount === "/" ? ["unknown", "root"] : [slug(mount)];
    return [...ofMount, slug(`${mount}-${device}`)].includes(slug(key));
  })?.mount;
}
