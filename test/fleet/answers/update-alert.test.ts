import { expect, test } from "vitest";
import { demoResource } from "../../../src/demo/homelab.ts";
import { startFleet } from "../../support/fleet.ts";

test.each([
  ["ai:execute", "alert_not_found"],
  ["monitoring:write", "alert_not_found"],
  ["settings:read", "missing_scope"],
])("with the scope %s, changing an alert gets as far as %s", async (scope, code) => {
  const { ask } = await startFleet({ scopes: ["monitoring:read", scope] });
  await expect(ask("update_alert", { alert: "alert-0", change: "acknowledge" })).rejects.toMatchObject({ code });
});

test("with a page of the inventory refused, none of a dead host's alerts is changed", async () => {
  const { ask, world, fail, pulse } = await startFleet();
  const row = { lastSeen: new Date(Date.now() - 86_400_000).toISOString() };
  const parent = demoResource("barn", "agent", "docker", { status: "offline", row });
  const alert = { severity: "warning", kind: "docker-container-state", message: "Exited" };
  const containers = Array.from({ length: 90 }, (_, index) =>
    demoResource(`c${index}`, "app-container", "docker", { parent, alert }),
  );
  world.resources.push(parent, ...containers);
  const [item] = (await ask("get_attention", { resourceId: "barn" })).items;
  fail(/resources\?.*page=2/);
  await expect(ask("update_alert", { alert: item.alert, change: "acknowledge" })).rejects.toMatchObject({
    code: "alerts_unavailable",
  });
  expect([item.count, pulse.writes()]).toEqual([90, []]);
});

test("with a page of the inventory refused, an item that is named for one container of a service is not changed", async () => {
  const { ask, world, fail, pulse } = await startFleet();
  const alert = { severity: "critical", kind: "docker-container-state", message: "Exited" };
  const row = { docker: { labels: { "com.docker.swarm.service.id": "s1" } } };
  const task = (name) => demoResource(name, "app-container", "docker", { alert, row, localOnly: true });
  const service = demoResource("web", "docker-service", "docker", { row: { docker: { serviceId: "s1" } } });
  const others = Array.from({ length: 100 }, (_, index) => demoResource(`r${index}`, "vm", "qemu", {}));
  world.resources = [service, task("web.1"), ...others, task("web.2")];
  const item = (await ask("get_attention")).items.find(({ resource }) => resource.name === "web.1");
  fail(/resources\?.*page=2/);
  await expect(ask("update_alert", { alert: item.alert, change: "acknowledge" })).rejects.toMatchObject({
    code: "alerts_unavailable",
  });
  expect(pulse.writes()).toEqual([]);
});
