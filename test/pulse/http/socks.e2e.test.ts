import { expect, test } from "vitest";
import { connect, run } from "../../support/adapter.ts";
import { selfSigned } from "../../support/certificates.ts";
import { findProgram } from "../../support/programs.ts";
import { startSocksProxy } from "../../support/proxy.ts";
import { startPulse, streamOpened } from "../../support/pulse.ts";

async function read(url, flags, env) {
  const { code, stdout, stderr } = await run(["call", "get_fleet_context", "--base-url", url, ...flags], { env });
  return { code, output: stdout + stderr };
}

test("a SOCKS5 proxy resolves the name and carries calls and the stream; its password is never shown", async () => {
  const pulse = await startPulse();
  const proxy = await startSocksProxy(pulse.port, "me:p@ss wörd");
  const env = { HTTP_PROXY: `socks5://me:p%40ss%20wörd@${proxy.address}` };
  const adapter = await connect("http://pulse.test:7655", ["--emit-notifications"], { env });
  expect((await adapter.call("acknowledge_finding", { finding_id: "finding-1" })).isError).toBeFalsy();
  await streamOpened(pulse.world);
  pulse.world.publish("hello");
  await expect.poll(() => adapter.events("hello").length).toBe(1);
  expect(new Set(proxy.seen)).toEqual(new Set(["pulse.test:7655"]));

  expect((await read("http://[2001:db8::1]", [], env)).code).toBe(0);
  expect(proxy.seen.at(-1)).toBe("20010db8000000000000000000000001:80");
  const { output } = await read("http://pulse.test", [], { HTTP_PROXY: `socks5h://me:hunter22@${proxy.address}` });
  expect(output).toMatch(/pulse_unreachable.*Authentication failed.*HTTP_PROXY/);
  expect(output).not.toContain("hunter22");
});

test.skipIf(!findProgram("openssl"))("certificates are checked and pinned through a SOCKS5 proxy", async () => {
  const { tls, certFile, fingerprint } = selfSigned();
  const pulse = await startPulse({ tls });
  const proxy = await startSocksProxy(pulse.port);
  const env = { HTTPS_PROXY: `socks5h://${proxy.address}` };
  for (const [host, flags, cause] of [
    ["pulse.test", [], "is not trusted"],
    ["pulse.test", ["--tls-fingerprint", selfSigned().fingerprint], "does not match"],
    ["other.test", ["--ca-file", certFile], "ALTNAME"],
    ["192.0.2.1", ["--ca-file", certFile], "ALTNAME"],
  ])
    expect((await read(`https://${host}`, flags, env)).output).toContain(cause);
  expect(pulse.requests).toEqual([]);
  expect((await read("https://pulse.test", ["--ca-file", certFile], env)).code).toBe(0);
  expect((await read("https://other.test", ["--tls-fingerprint", fingerprint], env)).code).toBe(0);
  expect(proxy.seen.at(-1)).toBe("other.test:443");
});
