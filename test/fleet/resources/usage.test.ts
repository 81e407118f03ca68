import { expect, test } from "vitest";
import { filesystemLabel } from "../../../src/fleet/model/filesystem-names.ts";
import { readingsOf } from "../../../src/fleet/model/usage.ts";
import { RESOURCES } from "../../../src/pulse/monitoring/resources.ts";

const of = (row) => readingsOf(RESOURCES.schema.parse({ id: "one", status: "online", ...row }));

test.each([
  [{ proxmox: { uptime: 60 } }, 60],
  [{ docker: { uptimeSeconds: 60 } }, 60],
  [{ kubernetes: { podPhase: "Running", uptimeSeconds: 60 } }, 60],
  [{ agent: { uptimeSeconds: 60 } }, 60],
  [{ pbs: { uptimeSeconds: 60 } }, 60],
  [{ pmg: { uptimeSeconds: 60 } }, 60],
  [{ truenas: { uptimeSeconds: 60 } }, 60],
  [{ kubernetes: { podPhase: "Pending", uptimeSeconds: 60 } }, undefined],
  [{ status: "offline", proxmox: { uptime: 60 } }, undefined],
])("the uptime of %j is %s", (row, uptime) => {
  expect(of(row).uptime).toBe(uptime);
});

test.each([
  { status: "offline", metrics: { memory: { total: 2 ** 30 } } },
  { proxmox: { memory: { total: 2 ** 30, usageUnavailable: true } } },
  { agent: { memory: { total: 2 ** 30, usageUnavailable: true } } },
  { status: "offline", vmware: { memorySizeMib: 1024 } },
  { status: "offline", truenas: { vm: { memoryBytes: 2 ** 30 } } },
])("%j has a size of memory, but no use", (row) => {
  const { memoryBytes, usage } = of(row);
  expect([memoryBytes, usage.memory]).toEqual([2 ** 30, undefined]);
});

const root = { mountpoint: "/", device: "/dev/sda1", usage: 40, used: 40, total: 100 };

test("a read-only image is no filesystem that fills", () => {
  const image = { mountpoint: "/media/cd", filesystem: "iso9660", usage: 100, used: 5, total: 5 };
  expect(of({ agent: { disks: [root, image] } }).usage.disk).toBe(40);
});

test("a device that is mounted twice counts once, under its shortest path", () => {
  const { filesystems } = of({ agent: { disks: [{ ...root, mountpoint: "/home" }, root] } });
  expect(filesystems.map(({ mount }) => mount)).toEqual(["/"]);
});

test.each([
  ["/", 2 ** 30, "/"],
  ["D:\\", 2 ** 30, "D:"],
  ["/boot", 2 ** 29, "512 MiB"],
  ["/srv/clients", 2e12, "1.82 TiB"],
])("the filesystem at %s of %i bytes is called %s", (mount, total, label) => {
  expect(filesystemLabel({ mount, total }, [{ mount, total }])).toBe(label);
});

const GIB = 2 ** 30;

test.each([
  ["libvirt", "all that it may have", 4 * GIB + 1024, 4 * GIB + 1024, undefined],
  ["libvirt", "what its balloon leaves it", 3 * GIB, 4 * GIB, undefined],
  ["libvirt", "what it really uses", GIB + 4096, 4 * GIB, 25],
  ["xcp-ng", "any amount", GIB + 4096, 4 * GIB, undefined],
])("a %s guest whose figure is %s", (hypervisor, _, used, total, percent) => {
  const { usage, memoryBytes } = of({ virtualMachine: { hypervisor }, metrics: { memory: { used, total } } });
  expect([usage.memory, memoryBytes]).toEqual([percent, total]);
});

test.each([
  ["current", 75, undefined],
  ["last-known", undefined, 75],
  ["unavailable", undefined, undefined],
])("a figure of memory that is %s gives a use of %s, and an old one of %s", (state, present, old) => {
  const { usage, oldMemory } = of({ metrics: { memory: { used: 3, total: 4, observation: { state } } } });
  expect([usage.memory, oldMemory?.percent]).toEqual([present, old]);
});

test.each([
  ["three replicas", { used: 1800, total: 2200, percent: 60 }, { percent: 60, total: 1000, free: 400 }],
  ["one replica", { used: 600, total: 1000, percent: 60.1 }, { percent: 60.1, total: 1003, free: 400 }],
  [
    "a percentage that Pulse has multiplied",
    { used: 27, total: 1018, percent: 90 },
    { percent: 0.9, total: 1000, free: 991 },
  ],
  ["no free space", { used: 3000, total: 3000, percent: 100 }, { percent: 100, total: 3000, free: 0 }],
  ["nothing in it", { total: 1000 }, { percent: 0, total: 1000, free: 1000 }],
])("a Ceph pool with %s has the size that can be used", (_, disk, amount) => {
  expect(of({ type: "storage", storage: { type: "ceph" }, metrics: { disk } }).disk).toEqual(amount);
});
