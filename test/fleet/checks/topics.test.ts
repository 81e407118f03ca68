// Which fault a symptom is of. A problem's handle is made from this, so a change here changes what users have stored.
import { describe, expect, test } from "vitest";
import { downTopic, incidentTopic, poolTopic, serviceTopic, spaceTopic } from "../../../src/fleet/checks/topics.ts";
import { alertOn, readsOf, riskOf, row, symptomsIn } from "../../support/checks.ts";
import { container, event, object, ownedBy, pod, service, task } from "../../support/container-rows.ts";
import { datastore, pbsWith } from "../../support/pbs.ts";

const inWords = ({ check, about, part }) => [check, about, part].filter((word) => word !== undefined).join(" ");

/** The topic that `find` gives for the first of the rows. */
function topicBy(find, ...rows) {
  const { inventory } = readsOf({ rows });
  return inWords(find(inventory.get(rows[0].id), inventory));
}

test.each([
  ["k8s-cluster", {}, "host.down"],
  ["network-share", {}, "store.down"],
  ["app-container", { truenas: { app: {} } }, "truenas.app"],
  ["app-container", {}, "container.down"],
  ["docker-swarm-node", {}, "swarm.node"],
  ["network-endpoint", {}, "probe.failing"],
  ["network", {}, "resource.down"],
])("being down, for a %s with %j, is %s", (type, fields, check) => {
  expect(topicBy(downTopic, row(type, "one", fields))).toBe(`${check} one`);
});

test.each([
  [{ physicalDisk: {} }, "disk.health"],
  [{ storage: { type: "zfs-dataset" } }, "truenas.dataset"],
  [{ storage: { type: "pbs-datastore" } }, "pbs.datastore"],
  [{ ceph: {} }, "ceph.health"],
  [{ truenas: { app: {} } }, "truenas.app"],
  [{ vmware: {} }, "vmware.alarm"],
  [{ proxmox: { guestAgentStatus: "expected-unreachable" } }, "guest.agent"],
  [{ availability: { available: true }, availabilityChecks: [{ targetId: "b", available: false }] }, "probe.failing"],
  [{ availability: { available: true } }, "resource.incident"],
])("an incident on a row with %j is %s", (fields, check) => {
  expect(topicBy(incidentTopic, row("agent", "one", fields))).toBe(`${check} one`);
});

test("a disk that has dropped out of Unraid's array is told under its host", () => {
  const risk = riskOf(["temperature_high", "warning", "Hot"], ["unraid_disk_state", "critical", "Gone"]);
  const disk = row("physical_disk", "sda", { parentId: "tower", physicalDisk: { risk } });
  expect(topicBy(incidentTopic, disk, row("agent", "tower"))).toBe("unraid.array tower");
});

test("a Swarm service has the same topic as its tasks, whether or not it is listed", () => {
  const running = task("api.1", "running");
  const topics = [[service({})], [running, service({})], [running]].map((rows) => topicBy(serviceTopic, ...rows));
  expect(topics).toEqual(Array(3).fill("swarm.service s1"));
});

test("a pool belongs to its store's host, and a filesystem is a part only if it has neighbours", () => {
  const store = row("storage", "one", { parentId: "pve", storage: { zfsPool: { name: "Tank" } } });
  expect(topicBy((each) => poolTopic(each), store)).toBe("zfs.pool pve tank");
  const withDisks = (...mounts) =>
    row("agent", "one", { agent: { disks: mounts.map((mountpoint) => ({ mountpoint, used: 1, total: 2 })) } });
  const topics = [withDisks("/"), withDisks("/", "/srv")].map((host) => topicBy((each) => spaceTopic(each, "/"), host));
  expect(topics).toEqual(["space.low one", "space.low one /"]);
});

/** The first symptom of a check: its topic, and then those that may explain it. */
function placed(check, rows, rest = {}) {
  const { topic, explainedBy } = symptomsIn({ rows, ...rest }).find((each) => each.check === check);
  return [topic, ...explainedBy].map(inWords);
}

describe("in Kubernetes", () => {
  const crashing = (name, fields = {}) => pod(name, "Running", { reason: "CrashLoopBackOff", ...fields });
  const WEB = "kubernetes.workload c1/shop k8s-deployment web";
  const web = object("deployment", "web", { desiredReplicas: 1, readyReplicas: 1 });
  const emptySlice = object("endpoint-slice", "web-x1", { serviceName: "web", endpointCount: 1 });

  test.each([
    ["Pod", "pod c1/shop pod x"],
    ["Job", "job c1/shop k8s-job x"],
    ["CronJob", "job c1/shop k8s-job x"],
    ["Deployment", "workload c1/shop k8s-deployment x"],
    ["ReplicaSet", "workload c1/shop k8s-replicaset x"],
    ["StatefulSet", "workload c1/shop k8s-statefulset x"],
    ["DaemonSet", "workload c1/shop k8s-daemonset x"],
    ["Service", "service c1/shop k8s-service x"],
    ["Ingress", "ingress c1/shop k8s-ingress x"],
    ["PersistentVolume", "volume c1/shop k8s-persistent-volume x"],
    ["PersistentVolumeClaim", "claim c1/shop k8s-persistent-volume-claim x"],
    ["ResourceQuota", "quota c1/shop k8s-resource-quota x"],
    ["PodDisruptionBudget", "budget c1/shop k8s-pod-disruption-budget x"],
    ["HorizontalPodAutoscaler", "autoscaler c1/shop k8s-horizontal-pod-autoscaler x"],
    ["Certificate", "event c1/shop k8s-certificate x"],
  ])("an event about an unlisted %s has the topic that the object would have", (kind, topic) => {
    expect(placed("kubernetes.event", [event("Failed", `${kind} x`)])).toEqual([`kubernetes.${topic}`]);
  });

  test.each([
    ["a ReplicaSet that is not listed", ownedBy("ReplicaSet", "web-7d9f"), [], WEB],
    [
      "a listed ReplicaSet",
      ownedBy("ReplicaSet", "web-1"),
      [object("replicaset", "web-1")],
      "kubernetes.workload c1/shop k8s-replicaset web-1",
    ],
    ["a run of a CronJob", ownedBy("Job", "dump-28918234"), [], "kubernetes.job c1/shop k8s-job dump"],
    ["an operator", ownedBy("Cluster", "db-main"), [], "kubernetes.workload c1/shop k8s-cluster db-main"],
  ])("a pod of %s is told under its owner", (_title, owner, rows, topic) => {
    expect(placed("kubernetes.pod", [crashing("p", owner), ...rows])).toEqual([topic, topic]);
  });

  test("an event about a pod that is gone is told under the workload in its name, but no other object's is", () => {
    expect(placed("kubernetes.event", [event("Failed", "Pod web-7d9f-x"), web])).toEqual([WEB]);
    expect(placed("kubernetes.event", [event("Failed", "Ingress web-x"), web])).toEqual([
      "kubernetes.ingress c1/shop k8s-ingress web-x",
    ]);
  });

  test("a Service, its slice and its event may follow from its workload", () => {
    const expected = ["kubernetes.service c1/shop k8s-service web", WEB];
    const others = [object("service", "web"), web];
    expect(placed("kubernetes.service", [emptySlice, ...others])).toEqual(expected);
    expect(placed("kubernetes.service", [...others, emptySlice])).toEqual(expected);
    expect(placed("kubernetes.event", [event("Failed", "Service web"), ...others])).toEqual(expected);
  });

  test("a budget may follow from the workload in its name, and a claim from the pod in its name", () => {
    const budget = object("pod-disruption-budget", "web-pdb", { expectedPods: 1, desiredHealthy: 1 });
    expect(placed("kubernetes.budget", [budget, web]).slice(1)).toEqual([WEB]);
    expect(placed("kubernetes.budget", [budget]).slice(1)).toEqual([]);
    const claim = object("persistent-volume-claim", "data-db-0", { phase: "Pending" });
    expect(placed("kubernetes.claim", [claim, crashing("db-0"), crashing("db-1")]).slice(1)).toEqual([
      "kubernetes.pod c1/shop pod db-0",
    ]);
  });

  test("evicted pods are told under their cluster", () => {
    const rows = [{ ...pod("p", "Failed", { podReason: "Evicted" }), parentId: "prod" }, row("k8s-cluster", "prod")];
    expect(symptomsIn({ rows })).toMatchObject([
      { topic: { check: "kubernetes.evicted", about: "c1", workload: { lead: { id: "prod" } } } },
    ]);
  });
});

describe("an alert", () => {
  const placedAlert = (alert, rows = [row("agent", "host")]) => {
    const { topic, explainedBy } = symptomsIn({ rows, alerts: [alert] }).find((each) => each.alert);
    return [topic, ...explainedBy].map(inWords);
  };

  test.each([
    ["container.update", ["docker-container-update"], "app-container"],
    ["container.down", ["docker-container-exit"], "app-container"],
    ["snapshot.old", ["snapshot-age"], "vm"],
    ["io.high", ["diskRead", "diskWrite", "networkIn", "networkOut"], "vm"],
    ["mail.unusual", ["anomaly-spamIn", "quarantine-spam", "quarantine-virus-growth"], "pmg"],
    ["resource.incident", ["a-new-incident"], "vm"],
  ])("is reported as %s if its kind is one of %j", (check, kinds, type) => {
    for (const kind of kinds) expect(placedAlert(alertOn("one", kind), [row(type, "one")])).toEqual([`${check} one`]);
  });

  const named = (id, name, kind) => alertOn(id, kind, { subject: { id, name } });

  test.each([
    ["of a new kind", alertOn("host", "novel"), "alert.other host novel"],
    ["of a new kind, under a platform's id", alertOn("agent:a1", "novel"), "alert.other host novel"],
    ["of a new kind, on a part", alertOn("agent:a1/raid:md0", "novel"), "alert.other agent:a1/raid:md0 novel"],
    ["that has only a name", named(undefined, "gone", "novel"), "alert.other gone novel"],
    ["on an unlisted resource", named("far/away", "gone", "cpu"), "cpu.high far/away"],
    ["on an unlisted pool's device", alertOn("far/zfs-pool:tank/device:sda", "zfs-device"), "zfs.pool far tank"],
    [
      "on an unlisted container",
      alertOn("docker:far/c1", "docker-container-health"),
      "container.unhealthy docker:far/c1",
      "container.down docker:far/c1 *",
    ],
    [
      "on unlisted backups",
      named("b1", "my backup box backup", "backup-age"),
      "backup.stale my backup box",
      "backup.failed my backup box *",
      "backup.stale my backup box *",
    ],
    [
      "on unlisted backups without a name",
      alertOn("b1", "backup-age"),
      "backup.stale b1",
      "backup.failed b1 *",
      "backup.stale b1 *",
    ],
  ])("%s", (_title, alert, ...expected) => {
    expect(placedAlert(alert, [row("agent", "host", { agent: { agentId: "a1" } })])).toEqual(expected);
  });

  test("about a container's memory may follow from its crash, and a guest's may not", () => {
    expect(placedAlert(alertOn("web", "memory"), [container("web", "running")])).toEqual([
      "memory.low web",
      "container.down web",
    ]);
    expect(placedAlert(alertOn("host", "memory"))).toEqual(["memory.low host"]);
  });

  test("of Pulse's own, and a finding, are faults by their ids", () => {
    const ownAlerts = [{ id: "own", severity: "warning", message: "Slow", state: "open", since: 5 }];
    const finding = { severity: "warning", title: "Odd", subject: { id: "host" } };
    const symptoms = symptomsIn({ ownAlerts, findings: [{ ...finding, id: "f1" }, finding] });
    expect(symptoms.map(({ topic }) => inWords(topic))).toEqual([
      "pulse.itself own",
      "patrol.finding f1",
      "patrol.finding host",
    ]);
    expect(symptoms[0]).toMatchObject({ state: "open", since: 5, subject: { name: "Pulse" } });
  });
});

describe("space", () => {
  const FULL = { metrics: { disk: { used: 99, total: 100 } } };
  const explanations = (...rows) =>
    symptomsIn({ rows })
      .filter(({ check }) => check === "space.low")
      .map(({ explainedBy }) => explainedBy.map(({ about }) => about));

  test("that several stores share is told under the first, and under a PBS's own datastore before its users", () => {
    const dataset = (name, parentId = "tank") =>
      row("storage", name, { parentId, storage: { type: "zfs-dataset" }, ...FULL });
    const withQuota = { ...dataset("0"), metrics: { disk: { used: 1, total: 100 } } };
    expect(explanations(dataset("c"), dataset("b"), dataset("a"), dataset("d", "other"), withQuota)).toEqual([
      ["a", "b"],
      ["a"],
      [],
      [],
    ]);
    expect(explanations(row("storage", "a", { storage: { type: "pbs" }, ...FULL }), datastore("z", {}, FULL))).toEqual([
      ["z"],
      [],
    ]);
  });

  test("an alert that names no filesystem is about the fullest", () => {
    const disks = [
      { mountpoint: "/", used: 96, total: 100 },
      { mountpoint: "/srv", used: 99, total: 100 },
    ];
    const symptoms = symptomsIn({ rows: [row("agent", "one", { agent: { disks } })] });
    expect(symptoms.map(({ topic, explainedBy }) => [topic, ...explainedBy].map(inWords))).toEqual([
      ["space.low one /srv", "space.low one"],
      ["space.low one /"],
    ]);
  });
});

test("an unhealthy container may follow from its being down, and one of a service is told under that", () => {
  const unhealthy = (fields = {}) => container("web", "running", { health: "unhealthy", ...fields });
  expect(placed("container.unhealthy", [unhealthy()])).toEqual(["container.unhealthy web", "container.down web"]);
  const labels = { "com.docker.swarm.service.id": "s1" };
  expect(placed("container.unhealthy", [unhealthy({ labels })])[0]).toBe("swarm.service s1");
});

test("a source without one host is a fault of its own", () => {
  const sources = [{ type: "pve", name: "lab", state: "unreachable", lastSuccess: 5 }];
  expect(symptomsIn({ sources })).toMatchObject([
    { topic: { check: "source.failing", about: "pve lab" }, subject: { name: "lab", type: "pve" }, since: 5 },
  ]);
});

test("each sensor is a fault of its own", () => {
  const custom = [
    { id: "Fan 1", status: "error" },
    { id: "Fan 2", status: "warning" },
  ];
  const symptoms = symptomsIn({ rows: [row("agent", "one", { agent: { sensors: { custom } } })] });
  expect(symptoms.map(({ topic }) => topic.part)).toEqual(["fan-1", "fan-2"]);
});

test("a PBS only echoes its datastores where they are listed", () => {
  const broken = pbsWith({
    datastores: [
      { name: "other", status: "available" },
      { name: "main", status: "error" },
    ],
  });
  const echoes = (...rows) => symptomsIn({ rows }).map(({ resource, echo }) => `${resource.name} ${echo ?? false}`);
  expect(echoes(broken)).toEqual(["vault false"]);
  expect(echoes(broken, datastore("main"))).toEqual(["vault true", "main false"]);
});

test("an agent's view of a Ceph is told under that Ceph", () => {
  const ceph = { fsid: "f1", health: { status: "HEALTH_WARN" } };
  const listed = row("ceph", "ceph", { ceph: { fsid: "f1", healthStatus: "HEALTH_OK" } });
  expect(placed("ceph.health", [row("agent", "one", { agent: { ceph } })])).toEqual(["ceph.health f1"]);
  expect(placed("ceph.health", [row("agent", "one", { agent: { ceph } }), listed])).toEqual(["ceph.health ceph"]);
});
