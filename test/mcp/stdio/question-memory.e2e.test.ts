import { expect, test } from "vitest";
import { rpc, startRaw, YES } from "../../support/adapter.ts";
import { startPulse } from "../../support/pulse.ts";
import { envelope } from "../../support/stateless.ts";

test("open questions count towards the memory limit, and an answer is taken even there", async () => {
  const pulse = await startPulse();
  const { send, reply } = startRaw(["--base-url", pulse.url]);
  // Many small values count for much memory, 30 MB here, and are quick to send.
  const _meta = { ...envelope({ elicitation: {} }), pad: Array(450_000).fill(0) };
  const remove = async (id, more = {}) => {
    send(rpc(id, "tools/call", { name: "remove_node", arguments: { nodeId: "pve-0" }, _meta, ...more }));
    await expect.poll(() => reply(id)).toBeDefined();
    return reply(id);
  };
  for (const id of [1, 2, 3, 4]) await remove(id);
  expect((await remove(5)).error?.message).toContain("Too many requests are open");
  await remove(6, { requestState: reply(1).result.requestState, inputResponses: { confirm: YES } });
  expect(pulse.sent(/^DELETE/)).toHaveLength(1);
});
