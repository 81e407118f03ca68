import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";

const STORED = {
  monitoringMode: "normal",
  intentionallyOffline: false,
  neverAutoRemediate: true,
  note: "on the UPS",
  criticality: "high",
  autoRemediationPolicy: { enabled: true, capabilityNames: ["restart"] },
  fieldFromTheFuture: [1],
};

async function startWithState() {
  const session = await start();
  const id = session.pulse.idOf("pve1");
  session.world.operatorStates.set(id, { ...STORED, canonicalId: id });
  const update = (change) => session.call("update_operator_state", { resourceId: "pve1", ...change });
  return { ...session, update, stored: () => session.world.operatorStates.get(id) };
}

test("a maintenance window keeps every other field, and clear ends it", async () => {
  const { update, stored } = await startWithState();
  expect((await update({ maintenanceFor: "90m" })).body.previous).toMatchObject(STORED);
  expect(stored()).toMatchObject(STORED);
  expect(Date.parse(stored().maintenanceEndAt) - Date.parse(stored().maintenanceStartAt)).toBe(90 * 60_000);
  await update({ clear: "maintenanceEndAt,note" });
  expect(Object.keys(stored()).filter((field) => /maintenance|note/.test(field))).toEqual([]);
  expect(stored().criticality).toBe("high");
});

test("intentionallyOffline and monitoringMode each take effect", async () => {
  const { update } = await startWithState();
  const steps = [
    [{ intentionallyOffline: true }, "expected_offline"],
    [{ note: "still off" }, "expected_offline"],
    [{ intentionallyOffline: false }, "normal"],
    [{ monitoringMode: "expected_offline" }, "expected_offline"],
    [{ clear: ["monitoringMode"] }, "normal"],
    [{ monitoringMode: "muted" }, "muted"],
    [{ intentionallyOffline: false }, "muted"],
  ];
  for (const [change, monitoringMode] of steps) {
    expect((await update(change)).body).toMatchObject({
      monitoringMode,
      intentionallyOffline: monitoringMode === "expected_offline",
    });
  }
});

test("two updates at once lose nothing", async () => {
  const { update, stored } = await startWithState();
  await Promise.all([update({ note: "new" }), update({ criticality: "low" })]);
  expect(stored()).toMatchObject({ note: "new", criticality: "low" });
});

test("contradictions, typos and an unreadable record store nothing", async () => {
  const { pulse, call, update } = await startWithState();
  const contradictions = [
    {},
    { maintenanceFor: "2" },
    { note: "a", clear: ["note"] },
    { clear: ["nots"] },
    { intentionallyOffline: true, monitoringMode: "normal" },
  ];
  for (const change of contradictions) expect((await update(change)).body.error).toBe("invalid_arguments");
  expect((await update({ resourceId: "pev1", note: "a" })).body.error).toBe("resource_not_found");
  expect(
    (await call("set_operator_state", { resourceId: "pev1", intentionallyOffline: true, neverAutoRemediate: true }))
      .body.error,
  ).toBe("resource_not_found");
  pulse.on(/GET .*operator-state/, (response) => response.writeHead(404).end("404 page not found"));
  expect((await update({ note: "a" })).body.error).toBe("http_error");
  expect(pulse.writes()).toEqual([]);
});

test("what clear removed can be stored again as it is", async () => {
  const { call, stored } = await startWithState();
  delete stored().fieldFromTheFuture;
  const { previous } = (await call("clear_operator_state", { resourceId: "pve1" })).structuredContent;
  expect(stored()).toBeUndefined();
  expect((await call("set_operator_state", { resourceId: "pve1", ...previous })).body).toMatchObject({
    ...previous,
    previous: null,
  });
});

test("a lost answer still gives the record that was overwritten", async () => {
  const { pulse, call } = await startWithState();
  pulse.on(/DELETE/, (response) => response.destroy());
  expect((await call("clear_operator_state", { resourceId: "pve1" })).body).toMatchObject({
    error: "outcome_unknown",
    previous: STORED,
  });
});
