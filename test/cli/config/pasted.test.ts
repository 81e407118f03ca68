import fc from "fast-check";
import { expect, test } from "vitest";
import { pastedAddress, pastedToken } from "../../../src/cli/config/pasted.ts";

test("a token is the same however it was pasted", () => {
  const quote = fc.constantFrom("", '"', "'");
  const prefix = fc.constantFrom("", "Bearer ", "bearer  ", "Authorization: Bearer ");
  const space = fc.constantFrom("", " ", "\r\n", "\uFEFF");
  fc.assert(
    fc.property(fc.stringMatching(/^[\da-f]{64}$/), quote, prefix, space, (token, mark, before, around) => {
      expect(pastedToken(`${around}${mark}${before}${token}${mark}${around}`, "X")).toBe(token);
    }),
  );
});

test.each([
  "PULSE_MCP_HTTP_TOKEN=c2VjcmV0==\n",
  'export PULSE_MCP_HTTP_TOKEN="c2VjcmV0=="',
  "$env:PULSE_API_TOKEN = 'c2VjcmV0=='",
  "MCP_SECRET=c2VjcmV0==",
  "export PULSE_TOKEN=c2VjcmV0==",
  "c2VjcmV0==",
])("the secret in %j is the value alone", (line) => {
  expect(pastedToken(line, "X")).toBe("c2VjcmV0==");
});

test.each(["c2VjTOKEN=", "c2VjSECRET=="])("%s is base64, and no assignment", (secret) => {
  expect(pastedToken(secret, "X")).toBe(secret);
});

test.each([
  ["127.0.0.1:7655", "http://127.0.0.1:7655"],
  ["localhost", "http://localhost"],
  ["[::1]:7655/", "http://[::1]:7655"],
  ["pulse.test", "https://pulse.test"],
  ["pulse.test:8443/api/", "https://pulse.test:8443"],
  ["me:pass@pulse.test:7655", "http://pulse.test:7655"],
  ["HTTPS://Pulse.test//sub/api/agent/capabilities?x#y", "https://pulse.test/sub"],
])("%s is %s", (text, baseUrl) => {
  expect(pastedAddress(text, false).baseUrl).toBe(baseUrl);
});
