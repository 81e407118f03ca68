import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { run, start } from "../../support/adapter.ts";
import { scratchFile } from "../../support/files.ts";
import { TOKEN } from "../../support/pulse.ts";

const linesOf = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("each write attempt is one line, without secrets, in an owner-only file", async () => {
  const path = scratchFile('{"earlier":true}\n', 0o644);
  const { call } = await start(["--audit-log", path], { answer: () => ({ action: "decline" }) });
  const node = { type: "pve", name: "n", host: "https://root:hunter22@192.0.2.9", tokenName: "id" };
  await call("list_nodes");
  await call("add_node", { ...node, tokenValue: "hunter22" });
  await call("add_node", { ...node, tokenVlaue: "hunter22" });
  await call("remove_node", { nodeId: "pve-0" });
  expect(linesOf(path)).toMatchObject([
    { earlier: true },
    {
      time: expect.stringMatching(/Z$/),
      tool: "add_node",
      arguments: { tokenName: "id", tokenValue: "[redacted]" },
      consent: "not_needed",
      result: "ok",
    },
    { tool: "add_node", result: "invalid_arguments" },
    { tool: "remove_node", arguments: { nodeId: "pve-0" }, consent: "not_confirmed", result: "not_confirmed" },
  ]);
  expect(readFileSync(path, "utf8")).not.toContain("hunter22");
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("a write in flight when the process is stopped is logged as unknown, and a queued one as cancelled", async () => {
  const path = scratchFile("");
  const { pulse, adapter, call } = await start(["--audit-log", path]);
  pulse.on(/acknowledge/, () => {});
  const calls = Promise.allSettled(["sent", "queued"].map((id) => call("acknowledge_finding", { finding_id: id })));
  await expect.poll(() => pulse.writes().length).toBe(1);
  await call("list_nodes");
  process.kill(adapter.client.transport.pid, "SIGTERM");
  await calls;
  expect(linesOf(path).map((line) => `${line.arguments.finding_id} ${line.result}`)).toEqual([
    "sent outcome_unknown",
    "queued cancelled",
  ]);
});

test("a log that cannot be written stops the start, or later writes", async () => {
  const path = scratchFile("");
  expect(await run(["--demo", "--audit-log", `${path}/x`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--audit-log"),
  });
  const { pulse, call } = await start(["--audit-log", path]);
  rmSync(path);
  mkdirSync(path);
  expect((await call("acknowledge_finding", { finding_id: "finding-1" })).body.error).toBe("audit_failed");
  expect(pulse.writes()).toEqual([]);
});

test("a write in flight when the process is killed is logged by the next start, once", async () => {
  const path = scratchFile("");
  const { pulse, adapter, call } = await start(["--audit-log", path]);
  await call("acknowledge_finding", { finding_id: "finding-1" });
  pulse.on(/snooze/, () => {});
  const killed = call("snooze_finding", { finding_id: "f", duration_hours: 1 });
  await expect.poll(() => pulse.sent(/snooze/).length).toBe(1);
  const startAnother = () => run(["--demo", "--audit-log", path]);
  await startAnother();
  expect(linesOf(path)).toHaveLength(1);
  process.kill(adapter.client.transport.pid, "SIGKILL");
  await expect(killed).rejects.toThrow("Connection closed");
  await Promise.all([startAnother(), startAnother()]);
  expect(linesOf(path).slice(1)).toEqual([
    {
      time: expect.any(String),
      tool: "snooze_finding",
      arguments: { finding_id: "f", duration_hours: 1 },
      consent: "not_needed",
      result: "outcome_unknown",
    },
  ]);
  expect(readdirSync(dirname(path))).toHaveLength(1);
});

test.skipIf(!existsSync("/dev/full"))("on a full disk, no write follows the one whose line failed", async () => {
  const { pulse, adapter, call } = await start(["--audit-log", "/dev/full"]);
  const results = await Promise.all(
    Array.from({ length: 30 }, () => call("acknowledge_finding", { finding_id: "finding-1" })),
  );
  expect(results.map(({ body }) => body.error)).toEqual([undefined, ...Array(29).fill("audit_failed")]);
  expect(pulse.writes()).toHaveLength(1);
  await expect.poll(() => adapter.stderr).toContain('"result":"ok"');
});

test("a line that could not be written is made up for, and a torn one spoils no other", async () => {
  const path = scratchFile("");
  const { pulse, call } = await start(["--audit-log", path]);
  const acknowledge = async (id) => (await call("acknowledge_finding", { finding_id: id })).body.error;
  const undo = pulse.on(/acknowledge/, (_response, { normally }) => {
    rmSync(path);
    mkdirSync(path);
    return undo() && normally();
  });
  expect([await acknowledge("finding-1"), await acknowledge("finding-2")]).toEqual([undefined, "audit_failed"]);
  rmSync(path, { recursive: true });
  writeFileSync(path, '{"time":"20');
  expect(await acknowledge("finding-3")).toBe(undefined);
  const [torn, ...lines] = readFileSync(path, "utf8").trim().split("\n");
  expect([torn, ...lines.map((line) => JSON.parse(line).arguments.finding_id)]).toEqual([
    '{"time":"20',
    "finding-1",
    "finding-3",
  ]);
});

test("secrets are masked in values, wherever an address holds them, and the line stays JSON", async () => {
  const path = scratchFile("");
  const { call } = await start(["--audit-log", path, "--header-env", "X-On=ON"], { env: { ON: "true" } });
  for (const host of [
    "root:hunter22@192.0.2.9:8006",
    "https://192.0.2.9/?a=1&token=hunter22",
    "root:hun/ter22@192.0.2.9",
    "https://root:hunter 2x@192.0.2.9?pwd=hunter22",
    `root@pam!t=${"0".repeat(36)}`,
    TOKEN,
  ])
    await call("add_node", { type: "pve", name: "n", host, user: "root@pam", password: "p", verifySSL: true });
  expect(linesOf(path).map((line) => [line.arguments.host, line.arguments.user, line.arguments.verifySSL])).toEqual(
    [
      "[redacted]@192.0.2.9:8006",
      "https://192.0.2.9/?a=1&token=[redacted]",
      "[redacted]@192.0.2.9",
      "https://[redacted]@192.0.2.9?pwd=[redacted]",
      "root@pam!t=[redacted]",
      "[redacted]",
    ].map((host) => [host, "root@pam", true]),
  );
});
