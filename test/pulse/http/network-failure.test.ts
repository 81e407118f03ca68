import { platform } from "node:os";
import { expect, test, vi } from "vitest";
import { networkFailure } from "../../../src/pulse/http/network-failure.ts";

vi.mock("node:os", async (original) => ({ ...(await original()), platform: vi.fn() }));

test.each([
  ["EHOSTUNREACH", "darwin", "Local Network"],
  ["EHOSTUNREACH", "linux", "no route"],
  ["ENETUNREACH", "darwin", "no route"],
  ["EPERM", "linux", "sandbox"],
  ["ECONNREFUSED", "darwin", "Pulse is running"],
])("%s on %s is explained with: %s", (code, system, advice) => {
  vi.mocked(platform).mockReturnValue(system);
  const attempt = { baseUrl: "http://pulse.test", proxied: false, write: false, phase: "connecting" };
  expect(networkFailure(Object.assign(new Error(code), { code }), attempt).message).toContain(advice);
});
