// What real fleets have and tidy examples lack: twins, silence, faults with no alert, and many alerts for one fault.
import type { JsonObject } from "../base/json.ts";
import { type DemoAlert, type DemoResource, demoResource } from "./homelab.ts";

const PHOTOS_BACKUP_MINUTES = 80;

const prunedEveryThreeDays = (days: number): number => 9 * (((days + 2) % 3) - 2);
const stepsTwiceAWeek = (days: number): number => 7 * Math.floor((days + 2) / 3.5);

function risk(code: string, summary: string): JsonObject {
  return { level: "critical", reasons: [{ code, severity: "critical", summary }] };
}

/** A second Proxmox node, with a degraded pool that Pulse hangs on both of its stores. */
function garage(): DemoResource[] {
  const row = { proxmox: { pendingUpdates: 17, cpuInfo: { cores: 8 } }, temperature: 58, uptime: 4_000_000 };
  const backupJob = "could not open storage 'usb': no such device";
  const parent = demoResource("Garage Server", "agent", "proxmox", {
    nodeName: "pve2",
    usage: { cpu: 12, memory: 31, disk: 14 },
    spells: [{ metric: "cpu", level: 34, endedHoursAgo: 6, minutes: PHOTOS_BACKUP_MINUTES, nightly: true }],
    backupJob,
    row,
  });
  const devices = [
    { name: "raidz1-0", type: "raidz", state: "DEGRADED" },
    { name: "sdb", type: "disk", state: "ONLINE" },
    { name: "sdc", type: "disk", state: "FAULTED", readErrors: 7, checksumErrors: 21 },
  ];
  const onPool = (severity: string, kind: string, device: string, message: string): DemoAlert => {
    return { severity, kind, message, part: [`/zfs-pool:media${device && `/device:${device}`}`, " (media)"] };
  };
  const store = (name: string, type: string, disk: number): DemoResource =>
    demoResource(name, "storage", type, {
      parent,
      status: "warning",
      usage: { disk },
      growth: 0,
      moreAlerts: [
        onPool("warning", "zfs-pool-state", "", "The pool media is DEGRADED"),
        onPool("warning", "zfs-device", "raidz1-0", "The device raidz1-0 is DEGRADED"),
        onPool("critical", "zfs-device", "sdc", "The device sdc has 7 read and 21 checksum errors"),
      ],
      row: { storage: { type, zfsPool: { name: "media", state: "DEGRADED", devices } } },
    });
  const guest = (name: string, vmid: number, rest: Partial<DemoResource>): DemoResource =>
    demoResource(name, "vm", "qemu", { parent, vmid, usage: { cpu: 4, memory: 40, disk: 30 }, ...rest });
  const disk = (name: string, physicalDisk: JsonObject, status: string): DemoResource =>
    demoResource(name, "physical_disk", "disk", { parent, status, row: { physicalDisk } });
  return [
    parent,
    store("iso", "dir", 0.9),
    { ...store("media", "zfspool", 64), gainedIn: stepsTwiceAWeek },
    disk(
      "Example NVMe 1TB",
      {
        health: "PASSED",
        wearout: 3,
        temperature: 47,
        smart: { mediaErrors: 2 },
        risk: risk("wearout_low", "3% of its life is left"),
      },
      "warning",
    ),
    disk("Example HDD 8TB", { health: "PASSED", wearout: -1, temperature: 0 }, "online"),
    guest("unbound", 120, { backup: { age: 7 }, replication: {} }),
    guest("firewall", 130, {
      usage: { cpu: 0.4, memory: 22 },
      backup: { age: 7 },
      backingUpFor: 25,
      replication: { error: "the target pool is out of space" },
    }),
    guest("photos", 140, {
      backup: { age: 6, onPbs: "failed", nights: 2 },
      backupMinutes: PHOTOS_BACKUP_MINUTES,
      row: { tags: ["web"] },
    }),
    guest("invoices-1200", 150, {}),
  ];
}

/** A node that stopped answering, whose guests keep their last readings. */
function oldNuc(): DemoResource[] {
  const parent = demoResource("old-nuc", "agent", "proxmox", {
    silentFor: 190,
    historyHours: 0,
    row: { metrics: { cpu: { value: 0 } } },
  });
  return [
    parent,
    demoResource("unbound", "vm", "qemu", {
      parent,
      vmid: 120,
      usage: { cpu: 3, memory: 25, disk: 12 },
      backup: { age: 8 },
    }),
  ];
}

function otherHosts(): DemoResource[] {
  const verifyJob = {
    id: "weekly",
    family: "verify",
    store: "vault",
    enabled: true,
    "last-run-state": "verification failed",
  };
  const pbs = demoResource("backup-box", "pbs", "pbs", {
    usage: { cpu: 3, memory: 25 },
    row: {
      pbs: {
        connectionHealth: "healthy",
        datastores: [{ name: "vault", status: "available" }],
        jobHealthEvidence: [verifyJob],
      },
    },
  });
  const full = (path: string): DemoAlert => {
    return {
      severity: "critical",
      kind: "disk",
      message: "A filesystem is 97% full",
      part: ["/disk:data", ` (${path})`],
    };
  };
  const raid = {
    agent: {
      raid: [{ device: "/dev/md0", level: "raid1", state: "degraded" }],
      storageRisk: risk("raid_degraded", "/dev/md0 has lost a disk"),
    },
  };
  return [
    pbs,
    demoResource("vault", "storage", "pbs", { parent: pbs, usage: { disk: 38 }, gainedIn: prunedEveryThreeDays }),
    demoResource("shelf", "agent", "linux", {
      usage: { cpu: 7, memory: 33, disk: 19 },
      filesystems: { "/": 19, "/srv/films": 97 },
      alert: full("/srv/films"),
      moreAlerts: [
        {
          severity: "critical",
          kind: "raid",
          state: "acknowledged",
          message: "/dev/md0 has lost a disk",
          part: ["/raid:md0", " - /dev/md0"],
        },
      ],
      row: { ...raid, temperature: 81 },
    }),
    demoResource("tax-office", "agent", "linux", {
      localOnly: true,
      usage: { cpu: 2, disk: 20 },
      filesystems: { "/": 20, "/srv/clients": 97 },
      alert: full("/srv/clients"),
    }),
    demoResource("old-accounts", "vm", "vmware", { usage: { cpu: 0.2, memory: 9, disk: 50 } }),
  ];
}

function containers(): DemoResource[] {
  const parent = demoResource("attic-pi", "docker-host", "docker", { usage: { cpu: 11, memory: 45 } });
  const cluster = demoResource("k3s", "k8s-cluster", "kubernetes", { usage: { cpu: 21, memory: 52 } });
  const inCluster = (name: string, type: string, kubernetes: JsonObject, status = "online"): DemoResource =>
    demoResource(name, type, "kubernetes", {
      parent: cluster,
      status,
      usage: { cpu: 14, memory: 28 },
      row: { kubernetes },
    });
  const flapping = {
    severity: "critical",
    kind: "docker-container-health",
    message: "The health check fails",
    state: "resolved",
    flaps: 4,
  };
  return [
    parent,
    demoResource("mosquitto", "app-container", "docker", { parent, usage: { cpu: 1, memory: 8 }, alert: flapping }),
    demoResource("zigbee", "app-container", "docker", {
      parent,
      usage: { cpu: 2, memory: 12 },
      row: { docker: { health: "unhealthy", updateStatus: { updateAvailable: true } } },
    }),
    cluster,
    inCluster("k3s-a", "agent", { nodeUid: "a", nodeName: "k3s-a", ready: true }),
    inCluster("k3s-b", "agent", { nodeUid: "b", nodeName: "k3s-b" }),
    inCluster("blog", "k8s-deployment", { desiredReplicas: 2, readyReplicas: 1 }, "warning"),
    inCluster(
      "blog-7d9f-x2k",
      "pod",
      { nodeName: "k3s-b", podPhase: "Pending", podReason: "ImagePullBackOff" },
      "warning",
    ),
  ];
}

export function untidyCorners(): DemoResource[] {
  return [...garage(), ...oldNuc(), ...otherHosts(), ...containers()];
}

export function deletedGuests([parent]: DemoResource[]): DemoResource[] {
  return [demoResource("minecraft", "vm", "qemu", { parent, vmid: 180, backup: { age: 40 * 24 } })];
}
