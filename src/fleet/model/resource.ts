import { distinct } from "../../base/lists.ts";
import { RESOURCES, type ResourceRow } from "../../pulse/monitoring/resources.ts";
import { platformIdsOf, runsOn } from "./platform-ids.ts";
import type { Privacy } from "./privacy.ts";
import { isHost } from "./types.ts";
import { type Readings, readingsOf } from "./usage.ts";

/** One thing that Pulse monitors, with the traps in Pulse's figures undone. It never goes into a result as it is. */
export interface Resource extends Readings {
  id: string;
  name: string;
  type: string;
  /** Pulse's own word, which says little about health: an unhealthy container is `online`. */
  status: string;
  privacy: Privacy;
  /** The name of what it runs on or belongs to. */
  host: string | undefined;
  /** All that Pulse says of it, for the facts that only one platform has. */
  row: ResourceRow;
  /** The keys by which Pulse's other records refer to it. */
  links: {
    parentId: string | undefined;
    /** The platform's id of what it runs on, where that is not its parent. */
    hostKey: string | undefined;
    platformIds: string[];
    aliases: string[];
    hostNames: string[];
    proxmox: { instance: string | undefined; node: string | undefined; vmid: string | undefined };
    pool: string | undefined;
  };
}

export function toResource(row: ResourceRow): Resource {
  const { id, name = id, type = "unknown", status = "unknown", proxmox } = row;
  const ownNames = isHost(row) ? [row.canonicalIdentity?.hostname, proxmox?.nodeName, row.docker?.hostname] : [];
  return {
    id,
    name,
    type,
    status,
    privacy: row.policy?.routing?.scope === "local-only" ? "local-only" : "shown",
    host: hostNameOf(row),
    ...readingsOf(row),
    row,
    links: {
      parentId: row.parentId,
      hostKey: runsOn(row),
      platformIds: platformIdsOf(row),
      aliases: row.canonicalIdentity?.aliases ?? [],
      hostNames: distinct([...ownNames, row.agent?.hostname].map((each) => each?.toLowerCase())),
      proxmox: { instance: proxmox?.instance, node: proxmox?.nodeName, vmid: proxmox?.vmid },
      pool: row.storage?.zfsPool?.name,
    },
  };
}

/** A resource whose id and name are known, but whose row could not be read. */
export function unreadResource(id: string, name: string | undefined): Resource {
  return { ...toResource(RESOURCES.schema.parse({ id, name })), privacy: "in-doubt" };
}

export function isUnread({ privacy }: Resource): boolean {
  return privacy === "in-doubt";
}

/** The best that the row alone can say. The inventory corrects it for a pod or a service, whose parent is no host. */
function hostNameOf(row: ResourceRow): string | undefined {
  const { type, parentName, kubernetes, docker, proxmox, vmware } = row;
  if (isHost(row)) return parentName;
  if (type === "pod" && kubernetes?.nodeName) return kubernetes.nodeName;
  if (type === "docker-task" && docker?.hostname) return docker.hostname;
  return parentName ?? docker?.hostname ?? proxmox?.instance ?? vmware?.connectionName;
}
