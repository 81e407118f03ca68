import { demoResource } from "../../src/demo/homelab.ts";
import { startFleet } from "./fleet.ts";

/** A simulated Pulse on a new install, with one healthy node and guest, and whatever `add` gives for that node. */
export async function startHealthy(add = (_node) => [], options = {}) {
  const session = await startFleet(options);
  const node = demoResource("node", "agent", "proxmox", { usage: { cpu: 5, memory: 30, disk: 20 }, growth: 0 });
  session.world.findings.length = 0;
  session.world.deletedGuests.length = 0;
  session.world.resources = [node, guestOn(node, "web", 100), ...add(node)];
  return session;
}

export function guestOn(parent, name, vmid, rest = {}) {
  const usage = { cpu: 5, memory: 30, disk: 20, ...rest.usage };
  return demoResource(name, "vm", "qemu", { parent, vmid, growth: 0, backup: { age: 7 }, ...rest, usage });
}
