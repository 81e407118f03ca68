import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { isNotable } from "../../../src/fleet/checks/symptom.ts";
import { describe } from "../../../src/fleet/judge/describe.ts";
import { LOCAL_ONLY, problemsIn, row } from "../../support/checks.ts";
import { container, engine, SILENT } from "../../support/container-rows.ts";
import { names, startFleet } from "../../support/fleet.ts";

test("what went down with its host is one item with it, and gets no all-clear of its own", async () => {
  const { ask, world, pulse } = await startFleet();
  const silent = { sourceStatus: { docker: { status: "stale", lastSeen: new Date(Date.now() - 3 * 86_400_000) } } };
  const host = demoResource("barn", "agent", "docker", { status: "offline", row: silent });
  const alert = { severity: "warning", kind: "docker-container-state", message: "Exited" };
  const on = (name, rest) => demoResource(name, "app-container", "docker", { parent: host, ...rest });
  const sick = { severity: "warning", kind: "docker-container-health", message: "Unhealthy" };
  world.resources.push(host, on("a", { alert }), on("b", { alert }), on("c", { alert: sick }), on("calm"));
  const { items } = await ask("get_attention", { resourceId: "barn" });
  expect(items).toMatchObject([
    {
      resource: { name: "barn" },
      severity: "critical",
      message: "It is offline; down with it: a, b, c, calm",
      count: 2,
    },
    { resource: { name: "c" } },
  ]);
  expect(await ask("get_attention", { resourceId: "calm" })).toMatchObject({
    total: 0,
    coverage: "partial",
    unchecked: [{ why: "Its readings are 3d old. Its host barn is offline." }],
  });

  const [own] = (await ask("get_attention", { resourceId: "a" })).items;
  await ask("update_alert", { alert: items[0].alert, change: "acknowledge" });
  world.alertStates.clear();
  await ask("update_alert", { alert: own.alert, change: "acknowledge" });
  const sent = pulse.writes().map(({ line }) => line);
  expect([own.alert, sent.slice(2)]).toEqual([items[0].alert, sent.slice(0, 2)]);

  world.alertStates.clear();
  silent.sourceStatus.docker.lastSeen = new Date(Date.now() + 60_000);
  host.row = { ...silent, lastSeen: silent.sourceStatus.docker.lastSeen };
  expect(names((await ask("get_attention", { resourceId: "barn" })).items)).toEqual(["barn", "a", "b", "c"]);
});

test("down with a silent host is what ran there, unless it is local-only, and not what had already ended", () => {
  const on = (name, state, fields = {}, rest = {}) => container(name, state, fields, { ...SILENT, ...rest });
  const guest = (name, runtimeStatus) => row("vm", name, { ...SILENT, parentId: "dock", proxmox: { runtimeStatus } });
  const rows = [
    engine("dock", {}, SILENT),
    engine("other"),
    ...[on("db", "running"), on("secret", "running", {}, LOCAL_ONLY), on("crashed", "exited", { exitCode: 1 })],
    ...[on("done", "exited"), guest("up", "running"), guest("off", "stopped")],
    container("elsewhere", "running", { hostSourceId: "other" }),
  ];
  const notable = problemsIn({ rows }).filter(({ symptoms }) => symptoms.some(isNotable));
  expect(notable.map(describe)).toEqual([
    expect.stringMatching(/; down with it: db, up$/),
    "Not running: exited with code 1",
  ]);
});
