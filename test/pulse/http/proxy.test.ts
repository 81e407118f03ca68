import { expect, test } from "vitest";
import { proxyFor } from "../../../src/pulse/http/proxy.ts";

test.each([
  ["https://pulse.test", "", "secure"],
  ["http://pulse.test", "", "plain"],
  ["http://localhost:7655", "", undefined],
  ["http://[::1]", "", undefined],
  ["http://127.9.9.9", "", undefined],
  ["http://a.pulse.test", "other, PULSE.test", undefined],
  ["http://a.pulse.test", "*.pulse.test", undefined],
  ["http://pulse.test", ".pulse.test", "plain"],
  ["http://notpulse.test", "pulse.test", "plain"],
  ["https://pulse.test", "pulse.test:443", undefined],
  ["https://pulse.test", "pulse.test:80", "secure"],
  ["http://192.0.2.7", "192.0.2.0/24", undefined],
  ["http://192.0.3.7", "192.0.2.0/24,1.2.3.4/99", "plain"],
  ["http://[2001:db8::1]", "2001:db8::/32", undefined],
  ["http://pulse.test", "*", undefined],
])("%s with NO_PROXY=%j goes through %s", (url, bypass, expected) => {
  expect(proxyFor(new URL(url), { http: "plain", https: "secure", bypass })).toBe(expected);
});
