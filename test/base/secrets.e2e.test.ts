import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, run, start } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";
import { json, startPulse, streamOpened, TOKEN } from "../support/pulse.ts";

const HEADER = ["--header-env", "X-Access=ACCESS"];
const env = { ACCESS: "open-sesame-42" };
const withLogin = (url) => url.replace("//", "//me:hunter22@");
const SECRET = new RegExp([TOKEN, "sesame", "hunter22", btoa("me:hunter22")].join("|"));

test("no secret goes above a wrong sub-path, or after a redirect to another path", async () => {
  const pulse = await startPulse();
  const read = (url) => run(["call", "get_fleet_context", "--base-url", withLogin(url), ...HEADER], { env });
  expect((await read(`${pulse.url}/docker/overview`)).stdout).toContain(`Use --base-url ${pulse.url}"`);
  expect(JSON.stringify(pulse.sent(/GET \/(docker\/)?api/))).toMatch(/capabilities/);
  expect(JSON.stringify(pulse.sent(/GET \/(docker\/)?api/))).not.toMatch(SECRET);

  pulse.on(/GET \/api\/agent\/fleet/, (response) =>
    response.writeHead(307, { location: "/other/api/agent/fleet-context" }).end(),
  );
  expect(JSON.parse((await read(pulse.url)).stdout)).toMatchObject({ error: "redirected", url: `${pulse.url}/other` });
  expect(pulse.sent(/other/)).toEqual([]);
});

test("a secret that is echoed in a result, a listing or an event is masked, and an ordinary word is not", async () => {
  const pulse = await startPulse();
  const echo = [TOKEN, env.ACCESS, "hunter22", btoa("me:hunter22")].join(" ");
  pulse.addCapability({ name: "echo", description: echo, method: "GET", path: "/api/echo" });
  pulse.on(/echo/, (response) => json(response, { echo, stage: "production", on: true }));
  const flags = [...HEADER, "--header-env", "X-Stage=STAGE", "--header-env", "X-On=ON", "--emit-notifications"];
  const adapter = await connect(withLogin(pulse.url), flags, { env: { ...env, STAGE: "production", ON: "true" } });
  const result = await adapter.call("echo");
  expect(result.body).toEqual({ echo: Array(4).fill("[redacted]").join(" "), stage: "production", on: true });
  await streamOpened(pulse.world);
  pulse.world.publish("echo", { echo });
  await expect.poll(() => adapter.events("echo").length).toBe(1);
  expect(JSON.stringify([result, adapter.notifications, await adapter.client.listTools(), adapter.stderr])).not.toMatch(
    SECRET,
  );
});

test("a token file is read again after a 401: a read goes on, a write is not resent, and the stream returns", async () => {
  const [path, next] = [scratchFile(TOKEN), "f".repeat(64)];
  const { pulse, world, adapter, call } = await start(["--token-file", path]);
  const rotate = (token) => {
    world.tokens = new Map([[token, ["*"]]]);
    writeFileSync(path, `${token}\n`);
  };
  rotate(next);
  expect((await call("get_patrol_control_status")).isError).toBeUndefined();
  rotate(TOKEN);
  const acknowledge = async () => (await call("acknowledge_finding", { finding_id: "finding-1" })).body.error;
  const refusals = [await acknowledge(), await acknowledge()];
  expect([refusals[1], pulse.writes().length]).toEqual([undefined, 2]);

  await call("wait_for_events", { timeoutSeconds: 0 });
  await streamOpened(world);
  rotate(next);
  pulse.cutStream();
  await streamOpened(world);
  pulse.on(/patrol-control/, (response) => json(response, { next }));
  expect((await call("get_patrol_control_status")).text + adapter.stderr).not.toContain(next);
});
