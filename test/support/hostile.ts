import { demoResource } from "../../src/demo/homelab.ts";

/** Markup for a page, an escape and a forged line for a terminal, and a word too long for a narrow screen. */
export const HOSTILE = `<img src=x onerror=alert(1)><b id=evil>"'\u001b[2J\u202e\nForged ${"w".repeat(90)}`;

/** Puts it into a name, a host's name, an alert, a backup's error and a store. */
export function addHostile(world) {
  const parent = demoResource(`host${HOSTILE}`, "agent", "proxmox", { usage: { cpu: 5 } });
  const common = { parent, alert: { severity: "critical", message: HOSTILE } };
  const guest = demoResource(HOSTILE, "vm", "qemu", {
    ...common,
    vmid: 666,
    usage: { cpu: 50 },
    backup: { age: 30, error: HOSTILE },
  });
  world.resources.push(
    parent,
    guest,
    demoResource(`store${HOSTILE}`, "storage", "dir", { ...common, usage: { disk: 99 }, growth: 1 }),
  );
  return guest;
}

/** Leaves only these resources, with nothing wrong. */
export function keepOnly(world, ...names) {
  world.resources.splice(0, Infinity, ...names.map((name) => world.find(name)));
  world.findings.length = 0;
  world.deletedGuests.length = 0;
}
