import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { run, start } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";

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

test("a write in flight when the process is stopped is logged as unknown", async () => {
  const path = scratchFile("");
  const { pulse, adapter, call } = await start(["--audit-log", path]);
  pulse.on(/acknowledge/, () => process.kill(adapter.client.transport.pid, "SIGTERM"));
  await expect(call("acknowledge_finding", { finding_id: "f" })).rejects.toThrow("Connection closed");
  expect(linesOf(path)).toMatchObject([{ tool: "acknowledge_finding", result: "outcome_unknown" }]);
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
