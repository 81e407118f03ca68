import { expect, test } from "vitest";
import {
  expectAllClear,
  expectItems,
  expectOnlyReasons,
  factsOf,
  inDays,
  itemsIn,
  makerOf,
  startFleetOf,
} from "../../../support/platforms.ts";

const passing = {
  targetId: "t",
  name: "site",
  enabled: true,
  available: true,
  lastChecked: inDays(0),
  failureThreshold: 2,
};
const failing = { available: false, consecutiveFailures: 3, lastError: "timed out" };
const endpoint = makerOf("network-endpoint", ({ incidents, ...fields }) => {
  const availability = { ...passing, ...fields };
  return { availability, availabilityChecks: [availability], incidents };
});
const host = makerOf("agent", (checks) => ({ availabilityChecks: checks.map((each) => ({ ...passing, ...each })) }));
const certificate = (days, trustStatus = "trusted") => ({
  certificateMonitoring: true,
  certificateExpiryWarningDays: 30,
  certificate: { notAfter: inDays(days), trustStatus },
});

test("each way in which a check or its certificate can be broken is one item with its reason", async () => {
  const silent = { available: false, probeOutcome: "indeterminate", lastError: "no recent report from probe agent" };
  const incidents = [{ code: "certificate_expiring", severity: "warning", summary: "It expires in 5 days" }];
  const alert = { severity: "warning", kind: "certificate", message: "It expires in 5 days" };
  await expectItems([
    ["failing", endpoint("offline", failing), "critical", "timed out"],
    ["silent probe", endpoint("warning", silent), "unknown", "no recent report"],
    ["near its end", endpoint("online", certificate(5.5)), "warning", "expires in 5d"],
    ["own window", endpoint("online", { ...certificate(40.5), certificateExpiryWarningDays: 45 }), "warning", "40d"],
    ["with an alert", endpoint("warning", { ...certificate(5), incidents }, { alert }), "warning", "5 days"],
    ["expired since it was seen", endpoint("online", certificate(-3.5)), "critical", "expired 3d ago"],
    ["untrusted", endpoint("online", certificate(90, "untrusted")), "critical", "untrusted"],
    ["new trust", endpoint("online", certificate(90, "odd")), "unknown", "odd"],
    ["second check", host("online", [{}, { targetId: "u", name: "ssh", ...failing }]), "critical", "ssh fails"],
  ]);
});

test("a check that is off, new, or short of its failure threshold is explained, and is no item", async () => {
  await expectOnlyReasons([
    ["off", endpoint("unknown", { enabled: false, available: false }), "switched off"],
    ["new", endpoint("unknown", { available: false, lastChecked: undefined }), "not run yet"],
    ["one miss", endpoint("warning", { ...failing, consecutiveFailures: 1 }), "timed out"],
    ["unwatched", endpoint("online", { ...certificate(5), certificateMonitoring: undefined }), "expires"],
  ]);
});

test("a failing check that is attached to a host is one item, on its own row", async () => {
  const fleet = await startFleetOf([endpoint("offline", failing)("site"), host("online", [failing])("web")]);
  expect(await itemsIn(fleet)).toMatchObject([{ resource: { name: "site" } }]);
});

test("a resource's facts have its checks, and the certificate that expires first", async () => {
  const checks = [certificate(200), { targetId: "u", name: "api", ...failing, ...certificate(90, "self-signed") }];
  expect(await factsOf(host("online", checks)("web"))).toMatchObject({
    reachable: false,
    checks: ["api: fails", "site: passes"],
    certificate: { expiresAt: expect.stringContaining(inDays(90).slice(0, 7)), trust: "self-signed" },
  });
});

test("passing checks have no item", async () => {
  await expectAllClear([
    endpoint("online", certificate(60))("site"),
    endpoint("online", { targetId: "u", ...certificate(900, "self-signed") })("router"),
    host("online", [certificate(60)])("web"),
  ]);
});

/** Pulse calls any check stale two minutes after its last run, and says the same on the row that it is attached to. */
function lastRun(minutes, resource) {
  const sourceStatus = { availability: { status: "stale", lastSeen: inDays(-minutes / 1440) } };
  return { ...resource, row: { ...resource.row, sourceStatus } };
}

test("an hourly check is not silent between its runs", async () => {
  await expectAllClear([lastRun(50, endpoint("warning", { pollIntervalSeconds: 3600 })("site"))]);
});

test("an hourly check that has missed a run is unchecked", async () => {
  const { ask } = await startFleetOf([lastRun(90, endpoint("warning", { pollIntervalSeconds: 3600 })("site"))]);
  expect((await ask("get_attention")).unchecked).toMatchObject([{ what: "site" }]);
});

test("a check that was switched off long ago is not unchecked", async () => {
  await expectAllClear([lastRun(9000, endpoint("warning", { enabled: false })("site"))]);
});

test("a host is not silent because the check that is attached to it is", async () => {
  await expectAllClear([lastRun(50, host("online", [{}])("web"))]);
});

test("a UDP check that may go unanswered is no item", async () => {
  const unanswered = { protocol: "udp", available: false, probeOutcome: "indeterminate" };
  await expectOnlyReasons([["syslog", endpoint("warning", unanswered), "no answer"]]);
});
