import { DAY, HOUR, MINUTE } from "../../../../src/base/time.ts";
import { ago } from "../../../support/checks.ts";
import { among, event, object, ownedBy, pod } from "../../../support/container-rows.ts";

const NEW = { createdAt: ago(5 * MINUTE - 1000) };
const NO_LONGER_NEW = { createdAt: ago(5 * MINUTE) };
const one = (type, fields) => among(object(type, "x", fields));
const isNew = (what, word) => `unknown: Its ${what} is "${word}", which is not known to pulse-mcp`;

const replicas = (desiredReplicas, readyReplicas, updatedReplicas) => ({
  desiredReplicas,
  readyReplicas,
  updatedReplicas,
});
const creating = (age, owner = {}) => pod("p", "Pending", { reason: "ContainerCreating", ...age, ...owner });
const restarted = (restarts, age) => among(pod("p", "Running", { restarts, createdAt: ago(age) }));
const crashed = (fields = {}) => pod("p", "Failed", { reason: "Error", ...fields });
const evicted = (fields = {}) =>
  pod("p", "Failed", { podReason: "Evicted", createdAt: ago(20 * DAY), ...ownedBy("ReplicaSet", "web-1"), ...fields });

const job = (fields, name = "dump-29000001") => object("job", name, { desiredReplicas: 1, ...fields });
const failedJob = job({ failed: 4, startTime: ago(30 * HOUR) });
const OF_JOB = ownedBy("Job", "dump-29000001");
const laterRun = (age, name = "dump-29000002") => job({ succeeded: 1, startTime: ago(age) }, name);
const cronJob = (scheduled, succeeded, fields = {}) =>
  object("cronjob", "dump", {
    schedule: "0 2 * * *",
    lastScheduleTime: scheduled && ago(scheduled),
    lastSuccessfulTime: succeeded && ago(succeeded),
    ...fields,
  });
const JOB_FAILED = "warning: The Job failed (4 failed attempts)";

const service = (fields = {}, name = "web") => object("service", name, { selector: { app: "web" }, ...fields });
const slice = (fields = {}, name = "web-1") => object("endpoint-slice", name, { serviceName: "web", ...fields });
const twice = (words) => [words, words];
const NO_ENDPOINT = "The Service has no endpoint: no running pod fits its selector";
const USUALLY_EMPTY = "info minor: The Service has no endpoint, which is usual for its kind";

const claim = (phase, fields = {}) =>
  object("persistent-volume-claim", "data", { phase, storageClass: "fast", ...fields });
const storageClass = (volumeBindingMode, fields = {}) =>
  object("storage-class", "fast", { volumeBindingMode, ...fields });
const UNBOUND = "The claim is Pending: no volume has been bound to it";

const scaler = (fields) => one("horizontal-pod-autoscaler", { maxReplicas: 5, currentReplicas: 3, ...fields });
const budget = (fields) => one("pod-disruption-budget", { expectedPods: 3, desiredHealthy: 2, ...fields });
const probeFailed = (fields) => among(event("Unhealthy", "Pod p", fields));

export default {
  "kubernetes.pod": [
    ["a ready pod passes", among(pod("p", "Running"))],
    ["so does one that is done", among(pod("p", "Succeeded"))],
    [
      "so does a finished helper",
      among(pod("p", "Running", { podContainers: [{ ready: true }, { reason: "Completed" }] })),
    ],
    ["an evicted one is not judged here", among(evicted())],
    [
      "a container that keeps completing",
      among(pod("p", "Running", { reason: "Completed", restarts: 3 })),
      "warning: Running, but not ready: Completed",
    ],
    [
      "a crash loop",
      among(pod("p", "Running", { podContainers: [{ reason: "CrashLoopBackOff", message: "back-off 5m" }] })),
      "warning: Running, but not ready: CrashLoopBackOff (back-off 5m)",
    ],
    [
      "out of memory",
      among(pod("p", "Running", { reason: "OOMKilled" })),
      "warning: OOMKilled: out of memory. Running, but not ready",
    ],
    [
      "no place",
      among(pod("p", "Pending", { podContainers: [], podMessage: "0/3 nodes" })),
      "warning: Pending (0/3 nodes)",
    ],
    ["out of reach", among(pod("p", "Unknown", NEW)), "warning: Unknown"],
    ["starting", among(creating(NEW)), "info minor: Pending: ContainerCreating"],
    ["starting for too long", among(creating(NO_LONGER_NEW)), "warning: Pending: ContainerCreating"],
    [
      "new, and not ready yet",
      among(pod("p", "Running", { podContainers: [{}], ...NEW })),
      "info minor: Running, but not ready",
    ],
    ["new, but restarted", among(creating({ ...NEW, restarts: 1 })), "warning: Pending: ContainerCreating"],
    [
      "new, but with a bad image",
      among(pod("p", "Pending", { reason: "ErrImagePull", ...NEW })),
      "warning: Pending: ErrImagePull",
    ],
    ["between crashes", restarted(5, 5 * HOUR), "warning: Ready now, but it restarts often (5 times in 5h)"],
    ["too few restarts", restarted(4, HOUR)],
    ["too seldom", restarted(5, 5 * HOUR + MINUTE)],
    ["failed", among(crashed()), "warning: Failed: Error"],
    ["failed, and replaced", among(crashed(ownedBy("ReplicaSet", "web-1"))), "info minor: Failed: Error"],
    ["failed, which its Job tells", among(crashed(OF_JOB), failedJob), "info minor: Failed: Error"],
    ["failed before its Job's next run", among(crashed(OF_JOB), failedJob, laterRun(HOUR))],
    ["failed before its CronJob's success", among(crashed(OF_JOB), cronJob(2 * HOUR, HOUR))],
    ["failed after that", among(crashed(OF_JOB), cronJob(2 * HOUR, 3 * DAY)), "warning: Failed: Error"],
    ["a new phase", among(pod("p", "Dozing")), isNew("phase", "Dozing")],
  ],

  "kubernetes.evicted": [
    ["a pod that failed by itself is not judged here", among(crashed())],
    ["a young pod", among(evicted({ createdAt: ago(7 * DAY - MINUTE) })), "warning: Failed: Evicted"],
    ["an old one that was replaced", among(evicted({ createdAt: ago(7 * DAY) })), "info minor: Failed: Evicted"],
    ["an old one with a fresh event", among(evicted(), event("Evicted", "Pod p")), "warning: Failed: Evicted"],
    ["one that nothing replaces", among(evicted(ownedBy(undefined, undefined))), "warning: Failed: Evicted"],
    ...["Preempting", "Shutdown", "Terminated", "NodeAffinity", "OutOfcpu", "UnexpectedAdmissionError"].map(
      (podReason) => [`${podReason} is the same`, among(evicted({ podReason })), `info minor: Failed: ${podReason}`],
    ),
    ["a Job's is left to that Job", among(evicted({ ...OF_JOB, ...NEW }), failedJob), "info minor: Failed: Evicted"],
    ["and is over once a run succeeds", among(evicted(OF_JOB), failedJob, laterRun(HOUR))],
  ],

  "kubernetes.workload": [
    ["all are ready", one("deployment", replicas(3, 3, 3))],
    ["it is scaled to zero", one("replicaset", {})],
    ["a StatefulSet may be updated in part", one("statefulset", replicas(3, 3, 1))],
    ["none is ready", one("statefulset", replicas(2)), "critical: 0 of 2 replicas ready"],
    [
      "one is missing",
      one("daemonset", { desiredNumberScheduled: 3, numberReady: 2 }),
      "warning: 2 of 3 replicas ready",
    ],
    ...[
      [NEW, "info minor: 1 of 2 replicas ready, and the rest are starting"],
      [NO_LONGER_NEW, "warning: 1 of 2 replicas ready"],
    ].map(([age, words]) => [
      `the other was made at ${age.createdAt}`,
      among(object("statefulset", "db", replicas(2, 1)), creating(age, ownedBy("StatefulSet", "db"))),
      words,
    ]),
    [
      "another workload's new pod does not count",
      among(object("statefulset", "db", replicas(2, 1)), creating(NEW)),
      "warning: 1 of 2 replicas ready",
    ],
    [
      "a new ReplicaSet is not critical while its Deployment serves",
      among(
        object("deployment", "web", replicas(1, 1, 1)),
        object("replicaset", "web-2", { ...replicas(1), ...ownedBy("Deployment", "web") }),
      ),
      "warning: 0 of 1 replicas ready",
    ],
    ["a stuck rollout", one("deployment", replicas(3, 3, 1)), "warning: Its rollout has not got past 1 of 3 replicas"],
    [
      "one that moves",
      among(object("deployment", "web", replicas(3, 3, 1)), creating(NEW, ownedBy("ReplicaSet", "web-2"))),
    ],
    ["misplaced", one("daemonset", { numberMisscheduled: 1 }), "warning: It has 1 pod on nodes where none should run"],
  ],

  "kubernetes.job": [
    ["a second try succeeded", among(job({ failed: 1, succeeded: 1 }))],
    [
      "it completed with fewer successes than it asked for",
      among(job({ desiredReplicas: 3, failed: 1, succeeded: 1, completionTime: ago(0) })),
    ],
    ["it runs", among(job({ active: 1, startTime: ago(HOUR) }))],
    ["it is suspended", among(job({}))],
    ["it failed", among(failedJob), JOB_FAILED],
    ["it failed in part", among(job({ desiredReplicas: 3, failed: 4, succeeded: 1 })), JOB_FAILED],
    ["it failed weeks ago", among(job({ failed: 4, startTime: ago(30 * DAY - MINUTE) })), JOB_FAILED],
    [
      "it is forgotten",
      among(job({ failed: 4, startTime: ago(30 * DAY) })),
      "info minor: The Job failed, 30d ago (4 failed attempts)",
    ],
    ["a later run succeeded", among(failedJob, laterRun(HOUR))],
    ["its CronJob has succeeded since", among(failedJob, cronJob(2 * HOUR, HOUR))],
    ["an earlier run succeeded", among(failedJob, laterRun(50 * HOUR)), JOB_FAILED],
    ["another Job succeeded", among(failedJob, laterRun(HOUR, "other")), JOB_FAILED],
    ["it tries again", among(job({ failed: 2, active: 1 })), "info minor: The Job is trying again (2 failed attempts)"],
    ["and again", among(job({ failed: 3, active: 1 })), "warning: The Job is trying again (3 failed attempts)"],
    ["its pod is on its way", among(job({ startTime: ago(2 * MINUTE - 1000) }))],
    [
      "it gets no pod",
      among(job({ startTime: ago(2 * MINUTE) })),
      "warning: The Job has not completed, and has no pod running",
    ],

    ["a CronJob that is not due yet", among(cronJob())],
    ["a suspended one", among(cronJob(30 * DAY, 40 * DAY, { suspend: true }))],
    ["its run has only just been scheduled", among(cronJob(2 * MINUTE, DAY))],
    ["its run is under way", among(cronJob(HOUR, DAY, { active: 1 }))],
    ["a run by hand has made up for it", among(cronJob(6 * HOUR, 3 * DAY), laterRun(HOUR, "dump-manual-x"))],
    [
      "its last run failed",
      among(cronJob(6 * HOUR, 3 * DAY)),
      "warning: The CronJob's last run failed, and it last succeeded 3d ago",
    ],
    [
      "it never succeeded",
      among(cronJob(6 * HOUR)),
      "warning: The CronJob's last run failed, and it has never succeeded",
    ],
    ["it is late by less than two runs", among(cronJob(50 * HOUR, 49 * HOUR - MINUTE))],
    [
      "it has missed two",
      among(cronJob(50 * HOUR, 49 * HOUR)),
      'warning: The CronJob has missed its runs, and last succeeded 2d ago (its schedule is "0 2 * * *")',
    ],
    [
      "its run hangs",
      among(cronJob(54 * HOUR, 3 * DAY, { active: 1 })),
      'warning: The CronJob is running, but last succeeded 3d ago (its schedule is "0 2 * * *")',
    ],
    ["an unreadable schedule", among(cronJob(6 * HOUR, 5 * HOUR, { schedule: "often" })), isNew("schedule", "often")],
    ["that does not matter just after a success", among(cronJob(2 * MINUTE, MINUTE, { schedule: "often" }))],
  ],

  "kubernetes.service": [
    [
      "one slice may be empty",
      among(service(), slice({ endpointCount: 1, readyEndpointCount: 1 }), slice({}, "web-2")),
    ],
    ["with no slice, nothing is known", among(service())],
    ["with no selector, its endpoints are the user's to fill", among(service({ selector: {} }), slice())],
    ["its workload is scaled to zero", among(service(), slice(), object("statefulset", "web", {}))],
    [
      "no endpoint is ready",
      among(service(), slice({ endpointCount: 2 })),
      ...twice("warning: The Service has no ready endpoint: 0 of 2 are ready"),
    ],
    [
      "nothing fits",
      among(service(NO_LONGER_NEW), slice(), object("statefulset", "web", replicas(1, 1))),
      ...twice(`warning: ${NO_ENDPOINT}`),
    ],
    ["it is new", among(service(NEW), slice(NEW)), ...twice(`info minor: ${NO_ENDPOINT}`)],
    ["it is headless", among(service({ clusterIp: "None" }), slice()), ...twice(USUALLY_EMPTY)],
    [
      "it is for a database's replicas",
      among(service({}, "db-ro"), slice({ serviceName: "db-ro" })),
      ...twice(USUALLY_EMPTY),
    ],
  ],

  "kubernetes.ingress": [
    ["it has an address", one("ingress", { addresses: ["192.0.2.1"] })],
    ["it has none", one("ingress", {}), "info minor: No controller has given the Ingress an address"],
  ],

  "kubernetes.namespace": [
    ["Active", one("namespace", { phase: "Active" })],
    [
      "Terminating",
      one("namespace", { phase: "Terminating" }),
      "warning: The namespace is Terminating. If it stays so, something in it cannot be deleted",
    ],
    ["a new phase", one("namespace", { phase: "Odd" }), isNew("phase", "Odd")],
  ],

  "kubernetes.volume": [
    ...["Bound", "Available"].map((phase) => [phase, one("persistent-volume", { phase })]),
    ...[
      [{ phase: "Released" }, "info minor: The volume is Released: its claim was deleted, and its data is kept"],
      [{ phase: "Pending", ...NEW }, "info minor: The volume is Pending, and cannot be used yet"],
      [{ phase: "Pending", ...NO_LONGER_NEW }, "warning: The volume is Pending, and cannot be used yet"],
      [{ phase: "Failed" }, "warning: The volume is Failed: Kubernetes could not reclaim it"],
      [{ phase: "Odd" }, isNew("phase", "Odd")],
    ].map(([fields, words]) => [JSON.stringify(fields), one("persistent-volume", fields), words]),
  ],

  "kubernetes.claim": [
    ["Bound", among(claim("Bound"))],
    ["Lost", among(claim("Lost")), "critical: The claim is Lost: the volume that held its data is gone"],
    ["Pending, and new", among(claim("Pending", NEW)), `info minor: ${UNBOUND}`],
    ["Pending", among(claim("Pending", NO_LONGER_NEW), storageClass("Immediate")), `warning: ${UNBOUND}`],
    [
      "its class waits for a pod",
      among(
        claim("Pending"),
        storageClass("WaitForFirstConsumer"),
        event("Waiting", "PersistentVolumeClaim data", { eventType: "Normal" }),
      ),
      "info minor: The claim is Pending until a pod uses it",
    ],
    [
      "that class is another cluster's",
      among(claim("Pending"), storageClass("WaitForFirstConsumer", { clusterId: "c2" })),
      `warning: ${UNBOUND}`,
    ],
    [
      "its class has refused it",
      among(
        claim("Pending"),
        storageClass("WaitForFirstConsumer"),
        event("ProvisioningFailed", "PersistentVolumeClaim data"),
      ),
      `warning: ${UNBOUND}`,
    ],
    ["a new phase", among(claim("Odd")), isNew("phase", "Odd")],
  ],

  "kubernetes.quota": [
    [
      "some is left, or none was allowed",
      one("resource-quota", { hard: { memory: "1Gi", secrets: "0" }, used: { memory: "1000Mi" } }),
    ],
    [
      "used up, in whichever unit",
      one("resource-quota", {
        hard: { cpu: "2", pods: "10", secrets: "9" },
        used: { cpu: "2000m", pods: "10", secrets: "1" },
      }),
      "warning: The quota is used up, so Kubernetes refuses anything that needs more (cpu 2000m of 2, pods 10 of 10)",
    ],
  ],

  "kubernetes.budget": [
    ["it allows no disruption", budget({ currentHealthy: 2 })],
    ["it covers no pod", budget({ expectedPods: 0 })],
    [
      "it is violated",
      budget({ currentHealthy: 1 }),
      "warning: The disruption budget is violated: it needs 2 healthy pods, and has 1",
    ],
  ],

  "kubernetes.autoscaler": [
    ["it has room", scaler({ desiredReplicas: 4 })],
    ["its size is fixed", scaler({ minReplicas: 5, desiredReplicas: 5 })],
    ["its workload is scaled to zero", scaler({ currentReplicas: 0 })],
    [
      "at its maximum",
      scaler({ desiredReplicas: 5 }),
      "warning: The autoscaler is at its maximum of 5 replicas, and cannot add more",
    ],
    [
      "without replicas",
      scaler({ currentReplicas: 0, desiredReplicas: 2 }),
      "warning: The autoscaler wants 2 replicas, and has none",
    ],
  ],

  "kubernetes.event": [
    ["a Normal one passes", among(event("Pulled", "Pod p", { eventType: "Normal" }))],
    ["a new type", among(event("X", "Pod p", { eventType: "Odd" })), isNew("type", "Odd")],
    [
      "a grave one",
      among(event("SystemOOM", "Node n", { message: "victim: java", createdAt: ago(59 * MINUTE) })),
      "warning: Warning SystemOOM (Node n: victim: java)",
    ],
    [
      "an hour later",
      among(event("SystemOOM", "Node n", { createdAt: ago(HOUR) })),
      "info minor: Warning SystemOOM (Node n)",
    ],
    ["a probe that failed a few times", probeFailed({ count: 4 }), "info minor: Warning Unhealthy (Pod p, 4 times)"],
    [
      "one that keeps failing",
      probeFailed({ count: 5, createdAt: ago(14 * MINUTE), firstSeen: ago(64 * MINUTE) }),
      "warning: Warning Unhealthy (Pod p, 5 times)",
    ],
    [
      "one that has stopped",
      probeFailed({ count: 5, createdAt: ago(15 * MINUTE) }),
      "info minor: Warning Unhealthy (Pod p, 5 times)",
    ],
    [
      "one that fails now and then",
      probeFailed({ count: 5, firstSeen: ago(51 * MINUTE) }),
      "info minor: Warning Unhealthy (Pod p, 5 times)",
    ],
    [
      "a usual one while pods start",
      among(event("FailedGetResourceMetric", "HorizontalPodAutoscaler h")),
      "info minor: Warning FailedGetResourceMetric (HorizontalPodAutoscaler h)",
    ],
    ["its pod is well or gone", among(event("FailedKillPod", "Pod p")), "info minor: Warning FailedKillPod (Pod p)"],
    ...["DNSConfigForming", "PolicyViolation", "ProbeWarning"].map((reason) => [
      `${reason} is harmless`,
      among(event(reason, "Pod p", { count: 900 })),
      `info minor: Warning ${reason} (Pod p, 900 times)`,
    ]),
    ["its pod's row tells", among(pod("p", "Running"), event("Failed", "Pod p")), "info minor: Warning Failed (Pod p)"],
    [
      "unless that pod has restarted",
      among(pod("p", "Running", { restarts: 1 }), event("Failed", "Pod p")),
      "warning: Warning Failed (Pod p)",
    ],
    [
      "its node's row tells",
      among(object("node", "n", { nodeUid: "u", nodeName: "n" }), event("Rebooted", "Node n")),
      "info minor: Warning Rebooted (Node n)",
    ],
    [
      "a CronJob's row cannot",
      among(cronJob(), event("FailedCreate", "CronJob dump")),
      "warning: Warning FailedCreate (CronJob dump)",
    ],
    [
      "nor can a claim's",
      among(claim("Bound"), event("VolumeResizeFailed", "PersistentVolumeClaim data")),
      "warning: Warning VolumeResizeFailed (PersistentVolumeClaim data)",
    ],
  ],
};
