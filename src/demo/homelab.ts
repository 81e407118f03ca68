import { createHash } from "node:crypto";
import type { JsonObject } from "../base/json.ts";
import type { Spell } from "./incidents.ts";

export interface DemoAlert {
  severity: string;
  message: string;
  kind?: string;
  /** What follows the resource's id and name, for an alert on a part of it. */
  part?: [id: string, name: string];
  state?: string;
  /** Who acknowledged it. Pulse itself is "system-auto". */
  ackUser?: string | undefined;
  /** How often it has ended. */
  flaps?: number;
  /** When the list of open alerts says that it began. By default, half an hour ago. */
  since?: string;
}

export interface DemoResource {
  /** What 6.9 adds to the `docker` part of its row. */
  newerDocker?: JsonObject;
  id: string;
  /** The platform's own id, which alerts and metrics use. */
  sourceId: string;
  name: string;
  type: string;
  technology: string;
  status: string;
  parent?: DemoResource;
  /** Percentages now. */
  usage: { cpu?: number; memory?: number; disk?: number };
  /** Percentage points that the disk gains in a day. */
  growth?: number;
  /** For a store that grows unevenly: the points by which it is fuller now than so many days ago. */
  gainedIn?(days: number): number;
  /** Times in which its load was unusual. */
  spells?: Spell[];
  /** Percentage points that its memory has gained on each of the last five days. */
  leak?: number;
  /** Of something that has stopped: the percentages that it had until then. */
  usageBeforeStop?: DemoResource["usage"];
  /** Hours of metrics that Pulse has. */
  historyHours?: number;
  localOnly?: boolean;
  alert?: DemoAlert;
  moreAlerts?: DemoAlert[];
  /** Hours since the last good backup (`null`: never), why last night's failed, and how many nights are kept. */
  backup?: { age: number | null; error?: string; onPbs?: "ok" | "failed"; nights?: number };
  /** How many minutes its backup has taken on each night of the week. */
  backupMinutes?: number;
  /** For how many minutes a backup of it has been running. */
  backingUpFor?: number;
  /** Of a Proxmox node: the status of last night's backup job. */
  backupJob?: string;
  snapshot?: { name: string; days: number };
  replication?: { error?: string };
  vmid?: number;
  /** Of a Proxmox node whose display name is another. */
  nodeName?: string;
  /** Of a Proxmox node that shares its connection with others. */
  cluster?: string;
  /** Minutes since Pulse could last reach it. */
  silentFor?: number;
  /** Percentages by mount path. */
  filesystems?: Record<string, number>;
  /** More fields of its row, as Pulse would write them. */
  row?: JsonObject;
  /** It exits again after a restart, so that the check afterwards fails. An update of it is rolled back. */
  crashLoops?: boolean;
  /** What its health check says after a restart or an update, if not that it is healthy. Pulse's own check does not look at it. */
  healthAfterRestart?: string;
}

/** How many hours ago everything that is offline stopped. */
export const STOPPED_HOURS_AGO = 3;

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

export function demoResource(
  name: string,
  type: string,
  technology: string,
  rest: Partial<DemoResource> = {},
): DemoResource {
  const key = digest(`${type}/${name}/${rest.parent?.name}`);
  return {
    id: `${type}-${key.slice(0, 16)}`,
    sourceId: `lab:${key.slice(16, 24)}`,
    name,
    type,
    technology,
    status: "online",
    usage: {},
    ...rest,
  };
}

/** A small homelab with a few things wrong. */
export function homelab(): DemoResource[] {
  // wiki rebuilt its search index, which took all the CPU that pve1 had left. home-assistant is always busy.
  const reindexing = { metric: "cpu", endedHoursAgo: 4, minutes: 45 } as const;
  const pve = demoResource("pve1", "agent", "proxmox", {
    usage: { cpu: 71, memory: 83, disk: 22 },
    spells: [{ ...reindexing, level: 93, alert: "warning" }],
  });
  const docker = demoResource("docker01", "agent", "docker", { usage: { cpu: 18, memory: 54, disk: 41 } });
  const container = (name: string, rest: Partial<DemoResource>): DemoResource =>
    demoResource(name, "app-container", "docker", { parent: docker, ...rest });
  return [
    pve,
    docker,
    demoResource("home-assistant", "vm", "qemu", {
      parent: pve,
      vmid: 100,
      usage: { cpu: 64, memory: 48, disk: 35 },
      backup: { age: 7 },
    }),
    demoResource("nextcloud", "vm", "qemu", {
      parent: pve,
      vmid: 101,
      usage: { cpu: 96, memory: 88, disk: 61 },
      alert: { severity: "warning", kind: "cpu", message: "CPU has been above 90% for 20 minutes" },
      snapshot: { name: "before-php-8", days: 64 },
      row: { tags: ["web"] },
      backup: { age: 31, error: "the backup store did not answer within 120 s" },
    }),
    demoResource("pihole", "system-container", "lxc", {
      parent: pve,
      vmid: 110,
      usage: { cpu: 1, memory: 21, disk: 18 },
      // It updates its block lists every night, which raises an alert and harms nothing.
      spells: [{ metric: "cpu", level: 88, endedHoursAgo: 9, minutes: 4, nightly: true, alert: "warning" }],
      backup: { age: 7 },
    }),
    demoResource("wiki", "system-container", "lxc", {
      parent: pve,
      vmid: 111,
      usage: { cpu: 2, memory: 30, disk: 44 },
      spells: [{ ...reindexing, level: 99 }],
      backup: { age: 12 * 24 },
    }),
    demoResource("scratch", "vm", "qemu", {
      parent: pve,
      vmid: 199,
      status: "offline",
      historyHours: 0,
      backup: { age: null },
    }),
    container("jellyfin", {
      status: "warning",
      usage: { cpu: 3, memory: 94 },
      alert: {
        severity: "critical",
        message: "The health check has failed 14 times in a row",
        kind: "docker-container-health",
      },
      row: { docker: { health: "unhealthy" } },
      newerDocker: {
        healthProbe: { reason: "http_status", httpStatus: 503, exitCode: 22, failingStreak: 14 },
        failureLog: { reason: "unhealthy", lines: ["The library database is locked"] },
      },
    }),
    container("postgres", { usage: { cpu: 9, memory: 72 }, leak: 5 }),
    container("paperless", {
      status: "offline",
      crashLoops: true,
      usageBeforeStop: { cpu: 5, memory: 55 },
      spells: [{ metric: "memory", level: 99, endedHoursAgo: STOPPED_HOURS_AGO, minutes: 12 }],
      alert: { severity: "warning", message: "The container exited with code 137", kind: "docker-container-state" },
      row: { docker: { exitCode: 137, oomKilled: true, restartCount: 6 } },
    }),
    demoResource("local-zfs", "storage", "zfs", { parent: pve, usage: { disk: 52 }, growth: 0.1 }),
    demoResource("backup-store", "storage", "pbs", {
      usage: { disk: 82 },
      growth: 1.5,
      alert: { severity: "warning", kind: "usage", message: "The store is over 80% full" },
    }),
    demoResource("new-ssd", "storage", "lvm", { parent: pve, usage: { disk: 9 }, growth: 4, historyHours: 20 }),
    demoResource("mail-gateway", "pmg", "proxmox", { usage: { cpu: 4, memory: 37 }, localOnly: true }),
  ];
}

/** By resource name: severity, title and recommendation. */
export const FINDINGS: [string, string, string, string][] = [
  ["jellyfin", "critical", "jellyfin has stopped answering", "Restart the container."],
  ["paperless", "warning", "paperless exits soon after it starts", "Read its log; a restart alone may not help."],
  ["postgres", "warning", "postgres uses more memory every day", "Look for connections that are never closed."],
];

export function nodes(): JsonObject[] {
  return [
    { type: "pve", name: "pve1", host: "https://192.0.2.11:8006", isCluster: true },
    { type: "pve", name: "old-nuc", host: "https://192.0.2.12:8006" },
    { type: "pbs", name: "backup-box", host: "https://192.0.2.20:8007" },
  ];
}
