import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { startFleet } from "../../support/fleet.ts";
import { startHealthy } from "../../support/healthy.ts";

test("a resource has the facts of its type, in at most 2 KB", async () => {
  const { ask, world, pulse } = await startFleet();
  world.operatorStates.set(pulse.idOf("zigbee"), { note: "Do not restart", criticality: "high" });
  for (const [name, expected] of Object.entries({
    "Example NVMe 1TB": {
      facts: { lifeLeftPercent: 3, smartHealth: "PASSED", smart: { mediaErrors: 2 }, temperature: 47 },
    },
    media: {
      facts: {
        zfs: {
          devices: ["sdc FAULTED, with 7 read, 0 write and 21 checksum errors", "raidz1-0 DEGRADED", "sdb ONLINE"],
        },
      },
      problems: [{ count: 6, notified: "no: notifications inactive" }],
    },
    iso: { facts: { zfsOfHost: { pool: "media" } } },
    "backup-box": {
      facts: { jobs: ["verify job weekly of vault: verification failed"] },
      children: { names: ["vault"] },
    },
    "blog-7d9f-x2k": { resource: { host: "k3s-b" }, facts: { phase: "Pending" }, hostId: pulse.idOf("k3s-b") },
    blog: { facts: { replicas: "1 of 2" } },
    zigbee: {
      facts: { health: "unhealthy", image: "example/zigbee:1", updates: "a newer image" },
      operatorState: { note: "Do not restart" },
    },
    shelf: { facts: { filesystems: [{ percent: 97 }, { percent: 19 }], temperature: 81 } },
    firewall: { facts: { diskUse: "unknown" } },
  }))
    expect(await ask("get_resource", { resourceId: name }), name).toMatchObject(expected);
  expect(Object.keys((await ask("get_resource", { resourceId: "Example HDD 8TB" })).facts)).toEqual(["smartHealth"]);
  const { notCovered: _, ...localOnly } = await ask("get_resource", { resourceId: "tax-office" });
  expect(Object.keys(localOnly)).toEqual(["asOf", "resource", "problems", "notice"]);

  const unreached = { storage: {}, metrics: { disk: { total: 1000 } }, sourceStatus: { pve: { status: "stale" } } };
  world.resources.push(demoResource("away", "storage", "x", { row: unreached }));
  expect((await ask("get_resource", { resourceId: "away" })).facts.diskUse).toBe("unknown");

  const host = world.find("shelf");
  host.filesystems = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`/mnt/${index}`, index]));
  const alert = { severity: "warning", message: "é".repeat(900) };
  for (let index = 0; index < 80; index++)
    world.resources.push(demoResource(`${index}`.padEnd(60, "n"), `type-${index}`, "x", { parent: host, alert }));
  const crowded = await ask("get_resource", { resourceId: "shelf" });
  expect(Buffer.byteLength(JSON.stringify(crowded))).toBeLessThanOrEqual(2000);
  expect([crowded.problems.at(-1), crowded.children.total]).toEqual([expect.stringMatching(/^and \d+ more/), 80]);
});

test("a resource's only problem keeps a message of 300 characters whole", async () => {
  const { ask, world } = await startHealthy();
  const message = `${"The disk is slow. ".repeat(16)}Replace it.`;
  world.find("web").row = { incidents: [{ code: "slow", severity: "warning", summary: message }] };
  expect((await ask("get_resource", { resourceId: "web" })).problems[0].message).toContain("Replace it.");
});
