// Rows of hypervisors, and the impact of taking one of them down.
import { assess } from "../../src/fleet/impact/assess.ts";
import { reachOf } from "../../src/fleet/impact/reach.ts";
import { row } from "./checks.ts";
import { judged, surveyOf } from "./surveys.ts";

export const GIB = 2 ** 30;

/** A metric of which `free` GiB out of `total` are free. */
export const space = (free, total = 100) => ({ used: (total - free) * GIB, total: total * GIB });

/** A node of the Proxmox cluster "lab". */
export function node(name, { proxmox = {}, ...rest } = {}) {
  const ofCluster = { instance: "lab", clusterName: "lab", nodeName: name, ...proxmox };
  return row("agent", name, { proxmox: ofCluster, metrics: { memory: space(50) }, ...rest });
}

/** A VM on the node "a", whose VMID is its name. */
export function vm(name, { on = "a", gib = 4, proxmox = {}, ...rest } = {}) {
  const ofNode = { instance: "lab", nodeName: on, vmid: Number(name), memory: { total: gib * GIB }, ...proxmox };
  return row("vm", name, { parentId: on, proxmox: ofNode, ...rest });
}

/** An LXC container with a volume on each of `stores`. */
export function lxc(name, stores, fields = {}) {
  const disks = stores.map((each) => ({ device: `${each}:subvol-${name}` }));
  return vm(name, { type: "system-container", proxmox: { disks }, ...fields });
}

/** A store as one node sees it. Its id is NODE/NAME. */
export function store(on, name, storage = {}, rest = {}) {
  return row("storage", name, {
    id: `${on}/${name}`,
    parentId: on,
    proxmox: { instance: "lab", nodeName: on },
    storage: { content: "images,rootdir", ...storage },
    metrics: { disk: space(50) },
    ...rest,
  });
}

export const replicaOf = (guestId, targetNode, fields = {}) => ({
  instance: "lab",
  guestId: Number(guestId),
  targetNode,
  enabled: true,
  lastSyncTime: "2030-01-31T11:55:00Z",
  ...fields,
});

export const namesIn = (resources) => resources.map(({ name }) => name);

/** Such as "locked 101: Locked (migrate)…". */
export const inWords = ({ kind, name, resource, message }) => `${kind} ${name ?? resource.name}: ${message}`;

export async function impactOf(id, rows, given = {}) {
  const { survey, inventory } = surveyOf({ rows: rows.flat(), ...given });
  const impact = await assess(survey, inventory.get(id), inventory);
  const told = (...kinds) => impact.blockers.filter(({ kind }) => kinds.includes(kind)).map(inWords);
  const blocking = (kind) =>
    impact.blockers.filter((each) => each.kind === kind).map(({ name, resource }) => name ?? resource.name);
  return { ...impact, survey, told, blocking, limits: survey.notCovered().join("\n") };
}

/** What the rules go by. `backups` gives the examination of the backups, from a function that finds a resource. */
export async function downtimeOf(id, rows, { backups = () => ({}), symptoms = () => [], ...given } = {}) {
  const { survey, inventory, judgement } = await judged({ rows, ...given }, id);
  const get = (each) => inventory.get(each);
  const blindSpots = [];
  return {
    ...reachOf(get(id), inventory),
    survey,
    inventory,
    judgement: {
      ...judgement,
      backups: { backups: [], running: [], protections: [], ...backups(get) },
      symptoms: symptoms(get),
    },
    blindSpots,
    noteBlindSpot: (sentence) => blindSpots.push(sentence),
  };
}
