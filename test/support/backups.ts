import { demoResource } from "../../src/demo/homelab.ts";
import { hoursAgo } from "../../src/demo/rows.ts";
import { startFleet } from "./fleet.ts";
import { json } from "./pulse.ts";

/** A fleet with one healthy Proxmox node, `pve`, to which a test adds its guests and their backups. */
export async function startBackupFleet() {
  const fleet = await startFleet();
  const { world, pulse, ask } = fleet;
  const node = demoResource("pve", "agent", "proxmox");
  Object.assign(world, { resources: [node], deletedGuests: [], findings: [] });

  function add(name, type, rest = {}) {
    const resource = demoResource(name, type, "test", rest);
    world.resources.push(resource);
    return resource;
  }
  const addGuest = (name, backup, rest = {}) =>
    add(name, "vm", { parent: node, vmid: 100 + world.resources.length, backup, ...rest });

  /** Serves these rows on a paged route, in place of the simulator's. */
  const serve = (route, data) => pulse.on(route, (response) => json(response, { data }));

  /** What get_attention says of backups, as "severity name: message". */
  async function told(args = {}) {
    const { items } = await ask("get_attention", args);
    const ofBackups = items.filter(({ kind }) => /^backup|replication/.test(kind));
    return ofBackups.map(({ severity, resource, message }) => `${severity} ${resource.name}: ${message}`);
  }
  return { ...fleet, node, add, addGuest, serve, told };
}

/** A recovery point that ended `age` hours ago. */
export function point(age, outcome, rest) {
  const at = hoursAgo(age);
  return { id: `${age} ${JSON.stringify(rest)}`, kind: "backup", outcome, startedAt: at, completedAt: at, ...rest };
}

export function copyOf(guest, age) {
  const details = { instance: "pve", node: "pve", vmid: guest.vmid };
  return point(age, "success", { provider: "proxmox-pve", subjectResourceId: guest.id, details });
}

/** With no guest, it is the node's job. */
export function taskOf(guest, age, status, rest = {}) {
  const details = { instance: "pve", node: "pve", vmid: guest?.vmid ?? 0, status };
  const id = `pve-task:${guest?.vmid} ${age}`;
  const outcome = status === "OK" ? "success" : "unknown";
  return point(age, outcome, {
    id,
    provider: "proxmox-pve",
    kind: "other",
    subjectResourceId: guest?.id,
    details,
    ...rest,
  });
}
