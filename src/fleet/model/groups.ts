// Some things that people ask about are a set of resources: a Proxmox cluster, a vCenter or one of its clusters, a
// Compose project, a tag, a namespace, a workload. Pulse has rows only for some of the last two, so the rest are made here.
import { createHash } from "node:crypto";
import { distinct } from "../../base/lists.ts";
import { RESOURCES } from "../../pulse/monitoring/resources.ts";
import { namespaceKeyOf, neighbourNamed } from "./kubernetes-objects.ts";
import type { Lookup } from "./lookup.ts";
import { isShown } from "./privacy.ts";
import { type Resource, toResource } from "./resource.ts";
import { isHost } from "./types.ts";
import { deploymentNameOf, isWorkload, type Owner, ownersOf, WORKLOAD_TYPES } from "./workloads.ts";

/** The types that Pulse does not have. */
export const GROUP_TYPES = ["proxmox-cluster", "vcenter", "vmware-cluster", "compose-project", "tag"];

/** A group as one of its members tells of it. */
interface Membership {
  type: string;
  /** Tells it from every other group of its type. */
  key: string;
  name: string;
  otherName?: string | undefined;
  parentName?: string | undefined;
  namespace?: string | undefined;
  /** Its own row, if Pulse lists one. */
  listed?: Resource | undefined;
}

export function isGroup(resource: Resource): boolean {
  return GROUP_TYPES.includes(resource.type) || resource.type === "k8s-namespace" || isWorkload(resource);
}

/** Whether it is of the adapter's making, so that Pulse knows neither its id nor anything else about it. */
export function isUnlistedGroup(resource: Resource): boolean {
  return isGroup(resource) && resource.id.startsWith(`${resource.type}:`);
}

/** Whether a resource comes from the Proxmox connection of that name. Ceph's row has it only among its host names. */
export function isOfInstance(resource: Resource, instance: string | undefined): boolean {
  return instance !== undefined && instancesOf(resource).includes(instance);
}

export function instancesOf({ type, row, links }: Resource): string[] {
  if (type === "ceph") return row.identity?.hostnames ?? [];
  return links.proxmox.instance === undefined ? [] : [links.proxmox.instance];
}

/** The groups of one inventory. */
export class Groups {
  /** Those that Pulse has no row for, apart from tags. */
  readonly unlisted: Resource[] = [];
  private readonly memberIds = new Map<string, Set<string>>();

  constructor(inventory: Lookup) {
    const resources = inventory.all;
    const clusters = proxmoxClustersIn(resources);
    const found = new Map<string, { group: Membership; members: Resource[] }>();
    for (const resource of resources) {
      const ofProxmox = instancesOf(resource).flatMap((instance) => clusters.get(instance) ?? []);
      const ofOthers = [
        ...vmwareGroupsOf(resource),
        ...composeGroupsOf(resource),
        ...workloadGroupsOf(resource, inventory),
      ];
      for (const group of [...ofProxmox, ...ofOthers]) {
        const key = `${group.type} ${group.key}`;
        const entry = found.get(key) ?? { group, members: [] };
        entry.members.push(resource);
        found.set(key, entry);
      }
    }
    for (const { group, members } of found.values()) {
      const whole = group.listed ?? toUnlistedGroup(group, members);
      if (!group.listed) this.unlisted.push(whole);
      this.memberIds.set(whole.id, new Set(members.map(({ id }) => id)));
    }
  }

  has(group: Resource, member: Resource): boolean {
    if (group.type === "tag") return tagsOf(member).some((tag) => group.id === `tag:${tag}`);
    return this.memberIds.get(group.id)?.has(member.id) ?? false;
  }
}

/** In lower case. A local-only resource has none, since its tags are among the details that are withheld. */
export function tagsOf(resource: Resource): string[] {
  return isShown(resource) ? resource.row.tags.map((tag) => tag.toLowerCase()) : [];
}

/**
 * A tag's group is made only when it is asked for. Kubernetes labels are tags too, so there can be thousands, and a tag
 * may be an address, which a list of groups must not show.
 */
export function groupOfTag(tag: string, members: Resource[]): Resource {
  const id = `tag:${tag}`;
  return toResource(RESOURCES.schema.parse({ id, name: id, type: "tag", status: statusOf(members) }));
}

/** Pulse has a field for it since 6.9, and before that only for Podman. */
export function composeProjectOf(container: Resource): string | undefined {
  if (container.type !== "app-container" || !isShown(container)) return undefined;
  const { composeProject, labels, podman } = container.row.docker ?? {};
  return composeProject ?? labels?.["com.docker.compose.project"] ?? podman?.composeProject;
}

/** Projects of one name on two hosts are two projects. */
function composeGroupsOf(container: Resource): Membership[] {
  const name = composeProjectOf(container);
  if (!name) return [];
  const key = `${container.links.parentId ?? container.host}/${name}`;
  return [{ type: "compose-project", key, name, parentName: container.host }];
}

/** Only nodes and guests name their cluster. Stores and disks have just the name of Pulse's connection to it. */
function proxmoxClustersIn(resources: Resource[]): Map<string, Membership> {
  const clusters = new Map<string, Membership>();
  for (const { row } of resources) {
    const { instance, clusterName } = row.proxmox ?? {};
    if (instance && clusterName)
      clusters.set(instance, { type: "proxmox-cluster", key: instance, name: clusterName, otherName: instance });
  }
  return clusters;
}

function vmwareGroupsOf({ row }: Resource): Membership[] {
  const { connectionName, clusterName, clusterId = clusterName } = row.vmware ?? {};
  if (!connectionName) return [];
  const vcenter = { type: "vcenter", key: connectionName, name: connectionName };
  if (!clusterName) return [vcenter];
  const key = `${connectionName}/${clusterId}`;
  return [vcenter, { type: "vmware-cluster", key, name: clusterName, parentName: connectionName }];
}

/** The workloads that a resource belongs to, and its namespace. */
function workloadGroupsOf(resource: Resource, inventory: Lookup): Membership[] {
  const namespace = resource.row.kubernetes?.namespace;
  const owners = ownersOf(resource, inventory).map((owner) => asPeopleKnowIt(owner, resource, inventory));
  if (namespace && resource.type !== "k8s-namespace") {
    const listed = neighbourNamed(resource, "k8s-namespace", namespace, inventory);
    owners.push({ type: "k8s-namespace", name: namespace, resource: listed });
  }
  return owners
    .filter(({ type }) => type === "k8s-namespace" || WORKLOAD_TYPES.includes(type))
    .map(({ type, name, resource: listed }) => {
      const key = listed?.id ?? `${namespaceKeyOf(resource)}/${name}`;
      return { type, key, name, listed, namespace, parentName: resource.row.parentName };
    });
}

/** A pod names only its ReplicaSet, such as "blog-7d9f6b", which is named after the Deployment that people know. */
function asPeopleKnowIt(owner: Owner, pod: Resource, inventory: Lookup): Owner {
  if (owner.type !== "k8s-replicaset" || owner.resource) return owner;
  const name = deploymentNameOf(owner.name);
  return { type: "k8s-deployment", name, resource: neighbourNamed(pod, "k8s-deployment", name, inventory) };
}

/** The id is unlike Pulse's own on purpose: the tools pass those on to Pulse without looking them up. */
function toUnlistedGroup(membership: Membership, members: Resource[]): Resource {
  const { type, key, name, otherName, parentName, namespace } = membership;
  const id = `${type}:${createHash("sha256").update(key).digest("hex").slice(0, 12)}`;
  const kubernetes = namespace && { namespace };
  const group = toResource(
    RESOURCES.schema.parse({ id, name, type, status: statusOf(members), parentName, kubernetes }),
  );
  group.links.hostNames = distinct([otherName?.toLowerCase()]);
  return group;
}

/** That of its hosts, or else of all its members, if they agree. */
function statusOf(members: Resource[]): string {
  const telling = members.some(isHost) ? members.filter(isHost) : members;
  const [status = "unknown", ...others] = distinct(telling.map((member) => member.status));
  return others.length > 0 ? "warning" : status;
}
