import { expect, test } from "vitest";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { healthFinder } from "../../../src/fleet/judge/health.ts";
import { NOW, readsOf, STALE } from "../../support/checks.ts";
import { alerted, CRITICAL, MINOR, problemOf, resourceOf, symptomOn } from "../../support/symptoms.ts";

const web = resourceOf("vm", "web");
const on = (gist, fields = {}) => symptomOn(web, gist, fields);
const HEADLINE = { headline: true };
const starting = (fields = {}) => on("Starting", { check: "swarm.task", ...MINOR, ...fields });

test.each([
  ["a failing source explains the rest", [on("Offline"), on("No source", { check: "source.failing" })], "No source"],
  ["an alert tells its own fault", [on("Row"), on("Alert", alerted())], "Alert"],
  ["and a minor symptom of it", [on("Row", { minor: true }), on("Alert", { ...alerted(), severity: "info" })], "Alert"],
  ["but not one that is worse", [on("Row", CRITICAL), on("Alert", alerted())], "Row; Alert"],
  ["nor one that says more", [on("Row", { addsToAlert: true }), on("Alert", alerted())], "Row; Alert"],
  [
    "nor another check's",
    [on("Alert", alerted()), on("Minor", { check: "cpu.high", minor: true }), on("Row", { check: "cpu.high" })],
    "Row; Alert; Minor",
  ],
  [
    "a headline has the worst alert's last clause",
    [on("Head", HEADLINE), on("Row"), on("a; b; detail", alerted())],
    "Head; detail",
  ],
  ["and what is worse than it", [on("Head", HEADLINE), on("Worse", CRITICAL)], "Head; Worse"],
  [
    "a crash has its health, and not its alert",
    [
      on("Head", { ...HEADLINE, kind: "crash" }),
      on("Row"),
      on("Sick", { check: "container.unhealthy" }),
      on("Alert", alerted()),
    ],
    "Head; Sick",
  ],
  ["another resource's headline is none", [on("Own"), symptomOn(resourceOf("vm"), "Head", HEADLINE)], "Own; Head"],
  ["an echo and a starting task are left out", [on("Own"), on("Echo", { echo: true }), starting()], "Own"],
  [
    "a task with an error is not",
    [on("Own"), starting({ details: "no node" }), starting({ gist: "Stuck", minor: undefined })],
    "Own; Stuck; Starting (no node)",
  ],
  [
    "a silencer is told only if it silences all",
    [on("Own"), on("Quiet", { silencedBy: "settings", silencer: "it is off" })],
    "Own; Quiet",
  ],
  ["a host that is well names nothing as down with it", [on("Offline", { check: "host.down" })], "Offline"],
])("%s", (_title, symptoms, expected) => {
  expect(describe(problemOf(...symptoms))).toBe(expected);
});

const lead = resourceOf("k8s-deployment", "lead");
const topic = { check: "kubernetes.workload", about: "w", workload: { lead } };
const own = (fields = {}) => symptomOn(lead, "Short", { topic, ...fields });
const part = (type, name = "x", fields = {}) => symptomOn(resourceOf(type, name), "Bad", { topic, ...fields });

test.each([
  ["pod", "pod x: Bad"],
  ["docker-task", "task x: Bad"],
  ["app-container", "container x: Bad"],
  ["k8s-job", "Job x: Bad"],
  ["k8s-event", "Bad"],
  ["k8s-persistent-volume-claim", "claim x: Bad"],
  ["k8s-service", "Service x: Bad"],
  ["k8s-pod-disruption-budget", "budget x: Bad"],
  ["k8s-ingress", "k8s-ingress x: Bad"],
])("a workload's %s is told after the workload itself", (type, expected) => {
  expect(describe(problemOf(part(type), own()))).toBe(`Short; ${expected}`);
});

test.each([
  [
    "counts like parts, and tells the pods first",
    [own(), part("k8s-service"), part("k8s-event"), part("pod", "a"), part("pod", "b")],
    "Short; 2 pods, such as a: Bad; Bad; Service x: Bad",
  ],
  ["keeps unlike parts apart", [part("pod", "a"), part("pod", "b", { gist: "Odd" })], "pod a: Bad; pod b: Odd"],
  ["leaves out what repeats it", [own(), part("k8s-replicaset"), part("k8s-endpoint-slice")], "Short"],
  [
    "has its ReplicaSet if it says nothing itself",
    [part("k8s-replicaset"), part("pod")],
    "pod x: Bad; ReplicaSet x: Bad",
  ],
  [
    "gives a cause once, and first",
    [own(), part("pod", "a", { preface: "OOM" }), part("pod", "b", { preface: "OOM" })],
    "OOM; Short; 2 pods, such as a: Bad",
  ],
  [
    "leaves its own words to its alert",
    [own(), own({ ...alerted(), gist: "a; detail" }), part("pod")],
    "pod x: Bad; detail",
  ],
])("a workload's summary %s", (_title, symptoms, expected) => {
  expect(describe(problemOf(...symptoms))).toBe(expected);
});

const healthOf = (resource, ...problems) => healthFinder(problems, readsOf({}).inventory, NOW)(resource);
const stopped = resourceOf("vm", "off", { status: "offline" });
const stale = resourceOf("vm", "old", STALE);

test.each([
  ["a fault", web, [{}], ["unwell", "faulty"]],
  ["old readings too", stale, [{}], ["unwell", "stale", "faulty"]],
  ["only a lack of backups", web, [{ check: "backup.none" }], ["unwell"]],
  ["that and a fault", web, [{ check: "backup.none" }, {}], ["unwell", "faulty"]],
  ["being stopped, with its alert", stopped, [{ kind: "stopped" }, alerted()], ["unwell"]],
  ["being paused", web, [{ kind: "stopped" }], ["unwell", "faulty"]],
])("the conditions of a resource with %s", (_title, resource, symptoms, conditions) => {
  const problems = symptoms.map((fields) => problemOf(symptomOn(resource, "Broken", fields)));
  expect(healthOf(resource, ...problems).conditions).toEqual(conditions);
});

test("without symptoms, what is stale comes before what is not online, and that before what is well", () => {
  const healths = [
    healthOf(web, problemOf(on("Minor", MINOR))),
    ...[stale, stopped, web].map((each) => healthOf(each)),
  ];
  expect(healths.map(({ conditions }) => conditions).slice(1)).toEqual([["unwell", "stale"], [], ["well"]]);
  expect(healths.slice(1).every(({ rank }, index) => rank > healths[index].rank)).toBe(true);
  expect(healths[1].why).toBe("Only stale: its data is 10m old");
});

test("a resource's health has only its own symptoms, and a workload's has those of its pods", () => {
  const shared = problemOf(symptomOn(stopped, "Other", CRITICAL), on("Own"), on("Aside", { ...MINOR, isAside: true }));
  expect(healthOf(web, shared)).toMatchObject({ severity: "warning", why: "Own; Aside" });
  const [a, b] = [part("pod", "a", CRITICAL), part("pod", "b")];
  const ofPods = problemOf(a, b, part("pod", "c", MINOR));
  expect([lead, b.resource].map((each) => healthOf(each, ofPods).severity)).toEqual(["critical", "warning"]);
  expect(healthOf(lead, problemOf(part("pod", "a", MINOR), part("pod", "b", MINOR))).conditions).toEqual(["well"]);
});

test("why it is unwell has the three worst reasons, each cut to its share", () => {
  const problems = [on("a".repeat(99)), on("b"), on("c"), on("worst", CRITICAL)].map((each) => problemOf(each));
  expect(healthOf(web, ...problems).why).toBe(`worst; ${"a".repeat(59)}…; b; and 1 more`);
  expect(healthOf(web, problems[0]).why).toHaveLength(99);
});
