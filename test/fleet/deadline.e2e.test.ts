import { expect, test } from "vitest";
import { startWithTime } from "../support/adapter.ts";

test.each([
  ["get_attention", ["--insights"]],
  ["get_metrics", ["--insights"]],
  ["get_operator_state", ["--insights"]],
  ["get_operator_state", []],
])("when Pulse hangs, %s with %j gives up on a name before the client does", async (tool, flags) => {
  const { pulse, call, time } = await startWithTime(flags);
  pulse.requests.length = 0;
  pulse.on(/./, () => {});
  const calling = call(tool, { resourceId: "wiki" }, { timeout: 10_000 });
  await expect.poll(() => pulse.requests.length).toBeGreaterThan(0);
  // Two requests in turn would take 60 s to time out.
  await time.skip(30_500);
  await time.skip(11_000);
  expect((await calling).body.error).toBe("timeout");
});
