import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { start } from "../support/adapter.ts";
import { scratchFile } from "../support/files.ts";

const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=512" } };
const gzipped = (text) => {
  const body = gzipSync(text);
  return (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(body);
};
const emptyRows = (count) => `{"resources":[${"{},".repeat(count)}{}]}`;

test("under a heap of 512 MB, millions of rows are refused, and many answers just under the limit are paged", async () => {
  const { pulse, call } = await start([], SMALL_HEAP);
  pulse.on(/patrol-control/, gzipped(emptyRows(8_000_000)));
  expect((await call("get_patrol_control_status")).body.error).toBe("response_too_large");
  pulse.on(/patrol-control/, gzipped(emptyRows(499_000)));
  const results = await Promise.all(Array.from({ length: 16 }, () => call("get_patrol_control_status")));
  expect(new Set(results.map(({ body }) => body.page.total))).toEqual(new Set([499_001]));
});

test("under that heap, a huge list of wrong arguments is refused, and huge node lists are not kept", async () => {
  const { pulse, call } = await start([], SMALL_HEAP);
  for (const clear of [Array(900_000).fill(1), "a,".repeat(1_900_000)])
    expect((await call("update_operator_state", { resourceId: "wiki", clear })).body.message).toContain(
      "over 20000 values",
    );
  pulse.on(/nodes$/, gzipped(JSON.stringify([{ id: "pve-0", name: "n", notes: Array(400_000).fill({}) }])));
  for (let count = 0; count < 20; count++) expect((await call("list_nodes")).body.count).toBe(1);
});

test("long text in any argument of any tool gets an answer", async () => {
  const prepare = (pulse) =>
    pulse.addCapability({
      name: "tag",
      method: "GET",
      path: "/api/version",
      inputSchema: { properties: { slug: { type: "string", pattern: "^([a-z0-9]+-?)+$" } } },
    });
  const { adapter, call } = await start(["--insights", "--audit-log", scratchFile("")], { prepare });
  const { tools } = await adapter.client.listTools();
  const padded = `a${" ".repeat(100_000)}${"a:".repeat(25_000)}${"a".repeat(50_000)}!`;
  for (const { name, inputSchema, annotations } of tools) {
    const base = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, "wiki"]));
    for (const field of Object.keys(inputSchema.properties)) {
      const { text } = await call(name, {
        ...base,
        ...(name === "wait_for_events" && { timeoutSeconds: 0 }),
        [field]: padded,
      });
      if (annotations.readOnlyHint) expect(text, `${name} ${field}`).toMatch(/has over 500 characters|cursor/);
      expect(text.length, `${name} ${field}`).toBeLessThanOrEqual(32_000);
    }
  }
  expect((await call("tag", { slug: `${"a".repeat(60)}!` })).body.version).toBeDefined();
});
