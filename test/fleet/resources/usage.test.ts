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
