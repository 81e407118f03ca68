import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { onBothGenerations, TOKEN } from "../support/pulse.ts";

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

onBothGenerations(() => {
  test("a maintenance window keeps every other field, and clear ends it", async () => {
    const { update, stored } = await startWithState();
    expect((await update({ maintenanceFor: "90m" })).body.previous).toMatchObject(STORED);
    expect(stored()).toMatchObject(STORED);
    expect(Date.parse(stored().maintenanceEndAt) - Date.parse(stored().maintenanceStartAt)).toBe(90 * 60_000);
    await update({ clear: "maintenanceEndAt,note" });
    expect(Object.keys(stored()).filter((field) => /maintenance.*At|note/.test(field))).toEqual([]);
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

  test("blanks erase nothing, and a change to the policy keeps the rest of it", async () => {
    const { pulse, update, stored } = await startWithState();
    const window = { timezone: "UTC", startMinute: 60, endMinute: 120 };
    stored().autoRemediationPolicy = { ...STORED.autoRemediationPolicy, window };
    const blanks = {
      note: "",
      criticality: "",
      maintenanceFor: "",
      maintenanceEndAt: "",
      clear: [],
      monitoringMode: null,
    };
    for (const autoRemediationPolicy of [
      {},
      { capabilityNames: [], window: { timezone: "", endMinute: null } },
      "{}",
      "",
    ]) {
      expect((await update({ ...blanks, autoRemediationPolicy, maintenanceReason: "fans" })).isError).toBeUndefined();
      expect(stored()).toMatchObject({
        ...STORED,
        autoRemediationPolicy: { enabled: true, capabilityNames: ["restart"], window },
      });
    }
    await update({ autoRemediationPolicy: { capabilityNames: ["stop"] } });
    expect(stored().autoRemediationPolicy).toEqual({ enabled: true, capabilityNames: ["stop"], window });

    pulse.requests.length = 0;
    for (const autoRemediationPolicy of [{ enabled: false }, { enabled: false, capabilityNames: [], window: {} }])
      expect((await update({ autoRemediationPolicy })).body).toMatchObject({
        error: "invalid_arguments",
        message: expect.stringContaining("neverAutoRemediate"),
      });
    expect(pulse.writes()).toEqual([]);
    await update({ clear: ["autoRemediationPolicy"] });
    expect((await update({ autoRemediationPolicy: { enabled: false } })).body.autoRemediationPolicy.enabled).toBe(
      false,
    );
  });

  test("a made-up name is no resource, a partial one takes no write, and an orphan record can still be cleared", async () => {
    const { pulse, world, call } = await startWithState();
    const errorOf = async (name, resourceId) => (await call(name, { resourceId })).body.error;
    for (const name of ["get_operator_state", "clear_operator_state"])
      expect(await errorOf(name, "nope")).toBe("resource_not_found");
    expect(await errorOf("get_operator_state", "WIKI")).toBe("operator_state_not_set");
    expect(await errorOf("clear_operator_state", "jelly")).toBe("resource_not_found");
    expect((await call("get_resource_context", { resourceId: "Jelly" })).body.resourceName).toBe("jellyfin");
    expect(pulse.writes()).toEqual([]);
    world.operatorStates.set("typo", { note: "orphan" });
    expect((await call("clear_operator_state", { resourceId: "typo" })).body.previous).toMatchObject({
      note: "orphan",
    });
  });

  test("plan_action takes a name, and a canonical id even if no lookup works", async () => {
    const { pulse, call } = await start();
    const request = { requestId: "1", capabilityName: "restart", reason: "r", requestedBy: "me" };
    const undo = pulse.on(/^GET/, (response) => response.writeHead(500).end());
    const { actionId } = (await call("plan_action", { ...request, resourceId: pulse.idOf("jellyfin") })).body;
    undo();
    expect(actionId).toMatch(/^act_/);
    expect((await call("plan_action", { ...request, resourceId: "Jellyfin" })).body.actionId).toBe(actionId);
  });

  test("what is not Pulse's record is not merged, and a secret in the record is stored as it was", async () => {
    const { pulse, update, stored } = await startWithState();
    stored().note = `the token is ${TOKEN}`;
    const { text } = await update({ maintenanceReason: "Owner:alice.smith@example.com" });
    expect([stored().note.includes(TOKEN), text.includes(TOKEN), text.includes("alice.smith")]).toEqual([
      true,
      false,
      true,
    ]);
    for (const [status, body] of [[204], [200, "{}"], [200, "null"], [200, '{"error":"login required"}']]) {
      pulse.on(/GET .*operator-state/, (response) => response.writeHead(status).end(body));
      expect((await update({ maintenanceFor: "1h" })).body.error).toBe("unexpected_response");
    }
    expect(pulse.writes()).toHaveLength(1);
  });

  test("set_operator_state keeps the policy unless it is given", async () => {
    const { call, stored } = await startWithState();
    const set = (more) =>
      call("set_operator_state", {
        resourceId: "pve1",
        intentionallyOffline: true,
        neverAutoRemediate: false,
        ...more,
      });
    for (const blank of [undefined, null, {}]) {
      await set({ autoRemediationPolicy: blank });
      expect([stored().note, stored().autoRemediationPolicy]).toEqual([undefined, STORED.autoRemediationPolicy]);
    }
    await set({ autoRemediationPolicy: { enabled: false } });
    expect(stored().autoRemediationPolicy).toEqual({ enabled: false });
  });

  test.each([undefined, { enabled: false, capabilityNames: null }])(
    "storing previous again undoes a new policy, where Pulse had given the old one as %j",
    async (autoRemediationPolicy) => {
      const { call, update, stored } = await startWithState();
      Object.assign(stored(), { autoRemediationPolicy, fieldFromTheFuture: undefined });
      const { previous } = (await update({ autoRemediationPolicy: { capabilityNames: ["stop"] } })).body;
      await call("set_operator_state", { resourceId: "pve1", ...previous });
      expect(stored().autoRemediationPolicy.enabled).toBe(false);
    },
  );

  test("previous can be stored again during a window", async () => {
    const { call, update, stored } = await startWithState();
    delete stored().fieldFromTheFuture;
    const { maintenanceEndAt } = (await update({ maintenanceFor: "2h" })).body;
    const { previous } = (await update({ clear: ["maintenance"] })).body;
    expect((await call("set_operator_state", { resourceId: "pve1", ...previous })).body).toMatchObject({
      maintenanceEndAt,
    });
  });
});
