import { distinct } from "../base/lists.ts";
import { RESOURCES, type ResourceRow } from "../pulse/monitoring/resources.ts";
import { type Fault, faultsOf } from "./faults.ts";
import { HOST_TYPES } from "./names.ts";
import { runsOn, sourceIdsOf } from "./source-ids.ts";
import { type Readings, readingsOf } from "./usage.ts";

export const WITHHELD = "Pulse marks this resource local-only, so its details are withheld.";
const IN_DOUBT = "Details are withheld, because it may be a local-only resource.";

/** What is known of a resource, with Pulse's traps undone. A local-only one has no readings and an empty `row`. */
export interface Resource extends Readings {
  id: string;
  name: string;
  type: string;
  status: string;
  localOnly: boolean;
  /** Its row could not be read, so it is treated as local-only. */
  unread?: true;
  /** The name of what it runs on or belongs to. */
  host: string | undefined;
  faults: Fault[];
  /** For the facts that only one type has. It holds platform ids, so it never goes into a result as it is. */
  row: ResourceRow;
  /** For matching Pulse's records to it, even if it is local-only. Never shown. */
  links: {
    parentId: string | undefined;
    hostKey: string | undefined;
    sourceIds: string[];
    aliases: string[];
    hostNames: string[];
    proxmox: { instance: string | undefined; node: string | undefined; vmid: string | undefined };
    pool: string | undefined;
  };
}

export function isHost({ type }: { type?: string | undefined }): boolean {
  return HOST_TYPES.includes(type ?? "");
}

export function isGuest({ type }: Resource): boolean {
  return type === "vm" || type === "system-container";
}

/** Why details are withheld, of a resource or of a subject that leads to none. */
export function whyWithheld(resource: Resource | undefined): string {
  return resource && !resource.unread ? WITHHELD : IN_DOUBT;
}

export function unreadResource(id: string, name: string | undefined): Resource {
  return { ...toResource(RESOURCES.schema.parse({ id, name })), localOnly: true, unread: true };
}

export function toResource(full: ResourceRow): Resource {
  const { id, name = id, type = "unknown", status = "unknown", proxmox } = full;
  const localOnly = full.policy?.routing?.scope === "local-only";
  const row = localOnly ? RESOURCES.schema.parse({ id }) : full;
  const host = isHost(full);
  const readings = readingsOf(row);
  const faults = faultsOf(full, host, (localOnly ? readingsOf(full) : readings).staleSince !== undefined);
  const ownNames = host ? [full.canonicalIdentity?.hostname, proxmox?.nodeName, full.docker?.hostname] : [];
  return {
    id,
    name,
    type,
    status,
    localOnly,
    host: hostNameOf(row, host),
    ...readings,
    faults: localOnly ? faults.map((fault) => ({ ...fault, message: WITHHELD })) : faults,
    row,
    links: {
      parentId: full.parentId,
      hostKey: runsOn(full, host),
      sourceIds: sourceIdsOf(full, host),
      aliases: full.canonicalIdentity?.aliases ?? [],
      hostNames: distinct([...ownNames, full.agent?.hostname].map((each) => each?.toLowerCase())),
      proxmox: { instance: proxmox?.instance, node: proxmox?.nodeName, vmid: proxmox?.vmid },
      pool: full.storage?.zfsPool?.name,
    },
  };
}

/** From the row alone. The inventory knows better for a pod and a Swarm service, whose parent is not their host. */
function hostNameOf(
  { type, parentName, kubernetes, docker, proxmox, vmware }: ResourceRow,
  host: boolean,
): string | undefined {
  if (host) return parentName;
  const own = type === "pod" ? kubernetes?.nodeName : type === "docker-task" ? docker?.hostname : undefined;
  return own ?? parentName ?? docker?.hostname ?? proxmox?.instance ?? vmware?.connectionName;
}
