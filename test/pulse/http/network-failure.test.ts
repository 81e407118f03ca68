import { platform } from "node:os";
import { expect, test, vi } from "vitest";

vi.mock("node:os", async (original) => ({ ...(await original()), platform: vi.fn() }));
// Files share their modules, so an earlier file may have loaded this one with the real `platform`.
const { networkFailure } = await import("../../../src/pulse/http/network-failure.ts?with-mocked-os");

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
