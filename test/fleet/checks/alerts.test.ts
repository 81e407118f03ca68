import { expect, test } from "vitest";
import { alertOn, problemsIn, row } from "../../support/checks.ts";
import { container, engine, service } from "../../support/container-rows.ts";

const rows = [
  engine("dock"),
  container("web", "running"),
  service({}),
  row("agent", "host"),
  row("vm", "guest"),
  row("storage", "store"),
  row("physical_disk", "disk"),
  row("pmg", "mail"),
  row("network-endpoint", "site"),
];

// Every type of alert that Pulse 6.3 raises on a resource, but for those of the checks that only name alerts.
test.each([
  ["host", ["connectivity", "connection-degraded", "host-offline"], "host.down"],
  ["dock", ["docker-host-offline"], "host.down"],
  ["mail", ["offline"], "host.down"],
  ["guest", ["powered-off"], "guest.down"],
  ["store", ["connectivity"], "store.down"],
  ["guest", ["cpu"], "cpu.high"],
  ["web", ["memory", "docker-container-memory-limit"], "memory.low"],
  ["store", ["disk", "usage"], "space.low"],
  ["host", ["temperature"], "temperature.high"],
  ["host", ["custom-sensor"], "host.sensor"],
  ["host", ["raid"], "raid.array"],
  ["host", ["storage-topology"], "storage.risk"],
  ["disk", ["disk-health", "disk-wearout", "diskTemperature"], "disk.health"],
  ["store", ["zfs-pool-state", "zfs-pool-errors", "zfs-device"], "zfs.pool"],
  [
    "store",
    ["storage-incident", "resource-incident", "backup-storage-incident", "backup-posture-incident"],
    "resource.incident",
  ],
  ["site", ["resource-incident"], "probe.failing"],
  ["site", ["certificate"], "probe.certificate"],
  ["guest", ["backup-age"], "backup.stale"],
  ["mail", ["queue-depth", "queue-total", "queue-deferred", "queue-hold", "message-age"], "mail.queue"],
  ["web", ["docker-container-state", "docker-container-oom-kill", "docker-container-restart-loop"], "container.down"],
  ["web", ["docker-container-health"], "container.unhealthy"],
  ["docker:boss/service/s1", ["docker-service-health"], "swarm.service"],
  ["docker:dock/service/s1", ["docker-service-health"], "swarm.service"],
  ["host", ["external-probe-unavailable"], expect.stringMatching(/^probe\./)],
])("on %s, the alerts %j are reported as %s", (id, kinds, check) => {
  const checkOf = (kind) =>
    problemsIn({ rows, alerts: [alertOn(id, kind)] }).find(({ alerts }) => alerts.length > 0).topic.check;
  expect(kinds.map(checkOf)).toEqual(kinds.map(() => check));
});
