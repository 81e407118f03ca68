import { expect, test } from "vitest";
import { demoResource } from "../../../../src/demo/homelab.ts";
import { expectItems, itemsIn, makerOf, startFleetOf } from "../../../support/platforms.ts";

const of = (type, status, row = {}) => makerOf(type)(status, row);

test("a status that nothing explains is an item", async () => {
  await expectItems([
    ["warning", of("vm", "warning"), "warning", "Pulse marks it warning"],
    ["unknown guest", of("system-container", "unknown"), "unknown", "does not know its state"],
    ["unknown store", of("storage", "unknown"), "unknown", "does not know its state"],
    ["new status", of("vm", "quarantined"), "unknown", "quarantined"],
    ["new and grave status", of("storage", "error"), "critical", "error"],
    ["offline network", of("network", "offline"), "warning", "offline"],
  ]);
});

test("a symptom that has no bearing on Pulse's status does not explain a warning", async () => {
  const vmware = { powerState: "POWERED_ON", tools: { errorMessage: "No space" } };
  await expectItems([["vm", of("vm", "warning", { vmware }), "warning", "Pulse marks it warning"]]);
});

test("all resources of a new type are one item, and one that is offline is an item of its own", async () => {
  const resources = ["online", "online", "offline"].map((status, index) => of("ups", status)(`ups${index}`));
  expect(await itemsIn(await startFleetOf(resources))).toMatchObject([
    { severity: "warning", resource: { name: "ups2" } },
    { severity: "unknown", message: expect.stringContaining('the type "ups"') },
  ]);
});

test("the guests whose state is unknown because their node is down are part of its item", async () => {
  const parent = demoResource("pve", "agent", "proxmox", { status: "offline" });
  const row = { proxmox: { runtimeStatus: "unknown" } };
  const guests = ["a", "b"].map((name) => demoResource(name, "vm", "qemu", { parent, status: "unknown", row }));
  expect(await itemsIn(await startFleetOf([parent, ...guests]))).toMatchObject([
    { resource: { name: "pve" }, message: expect.stringContaining("down with it: a, b") },
  ]);
});

test("a status is an item even where the platform's rules find nothing wrong", async () => {
  const ready = { podPhase: "Running", podContainers: [{ ready: true }] };
  const unavailable = { desiredReplicas: 2, readyReplicas: 2 };
  await expectItems([
    ["container", of("app-container", "warning", { docker: { containerState: "running" } }), "warning", "marks it"],
    ["pod", of("pod", "warning", { kubernetes: ready }), "warning", "marks it"],
    ["Service", of("k8s-service", "unknown", { kubernetes: {} }), "unknown", "does not know"],
    ["Deployment", of("k8s-deployment", "offline", { kubernetes: unavailable }), "warning", "offline"],
  ]);
});

test("a notice does not explain why a TrueNAS is marked warning", async () => {
  const incidents = [{ severity: "monitor", summary: "An update is available" }];
  await expectItems([["nas", of("agent", "warning", { truenas: {}, incidents }), "warning", "marks it warning"]]);
});
