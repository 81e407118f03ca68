// Rows of Docker and Kubernetes, as Pulse writes them.
import { expect } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";

export const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
export const hoursAgo = (hours) => minutesAgo(hours * 60);

export const cluster = demoResource("prod", "k8s-cluster", "kubernetes", { row: { kubernetes: { clusterId: "c1" } } });

/** An object of `cluster`. `type` is Pulse's without its `k8s-`. */
export function object(type, name, status, fields = {}, rest = {}) {
  const kubernetes = { clusterId: "c1", namespace: "shop", createdAt: hoursAgo(48), ...fields };
  const fullType = type === "pod" ? type : `k8s-${type}`;
  return demoResource(name, fullType, "kubernetes", { parent: cluster, status, row: { kubernetes }, ...rest });
}

/** A pod with one container, which is ready unless it has a `reason`. */
export function pod(name, podPhase, { reason = undefined, ...fields } = {}, rest = {}) {
  const isReady = podPhase === "Running" && !reason;
  const podContainers = [{ name: "app", ready: isReady, state: isReady ? "running" : "waiting", reason }];
  const unreadyStatus = /Failed|Succeeded/.test(podPhase) ? "offline" : "warning";
  return object("pod", name, isReady ? "online" : unreadyStatus, { podPhase, podContainers, ...fields }, rest);
}

export const ownedBy = (ownerKind, ownerName) => ({ ownerKind, ownerName });

export const engine = demoResource("dock", "agent", "docker", { row: { docker: { hostSourceId: "h1" } } });

export function dockerRow(type, name, status, docker, rest = {}) {
  const row = { docker: { hostSourceId: "h1", ...docker } };
  return demoResource(name, type, "docker", { parent: engine, status, row, ...rest });
}

export function container(name, containerState, fields = {}, rest = {}) {
  const status = { running: "online", restarting: "warning" }[containerState] ?? "offline";
  return dockerRow("app-container", name, status, { containerId: name, containerState, ...fields }, rest);
}

/** The items of a fleet that has only these resources, each as "severity name: message". */
export async function itemsAmong({ world, ask }, resources) {
  world.resources.splice(0, Infinity, cluster, engine, ...resources);
  world.findings.length = 0;
  const { items, coverage } = await ask("get_attention");
  if (items.length === 0) expect(coverage).toBe("current");
  return items.map(({ severity, resource, message }) => `${severity} ${resource.name}: ${message}`);
}

/** Checks a table of cases against one simulated Pulse. A case is its name, its resources, and a pattern for each item. */
export async function expectCases(fleet, cases) {
  for (const [name, resources, ...patterns] of cases) {
    const items = await itemsAmong(fleet, [resources].flat());
    expect.soft(items, name).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
  }
}
