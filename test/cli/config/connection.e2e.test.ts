import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { connect, run } from "../../support/adapter.ts";
import { selfSigned } from "../../support/certificates.ts";
import { scratchFile } from "../../support/files.ts";
import { findProgram } from "../../support/programs.ts";
import { startProxy } from "../../support/proxy.ts";
import { listen, startPulse, streamOpened, TOKEN } from "../../support/pulse.ts";

/** Runs a read, and gives its exit code and body. */
async function read(flags, env = {}) {
  const { code, stdout, stderr } = await run(["call", "get_patrol_control_status", ...flags], { env });
  return { code, stderr, body: stdout && JSON.parse(stdout) };
}

/** Uses the manifest, a call and the stream. */
async function useEverything(pulse, url, flags, env = {}) {
  const adapter = await connect(url, ["--emit-notifications", ...flags], { env });
  expect((await adapter.call("get_fleet_context")).isError).toBeUndefined();
  await streamOpened(pulse.world);
  pulse.world.publish("hello");
  await expect.poll(() => adapter.events("hello").length).toBe(1);
  return adapter;
}

test("a sub-path, Basic auth and extra headers go on every request", async () => {
  const pulse = await startPulse({ prefix: "/monitor" });
  const url = `${pulse.url.replace("//", "//me:p%40ss@")}/api/`;
  await useEverything(pulse, url, ["--header-env", "CF-Access-Client-Id=A", "--header-env=X-Other=B"], {
    A: "one",
    B: "two\n",
  });
  const headers = {
    authorization: `Basic ${btoa("me:p@ss")}`,
    "cf-access-client-id": "one",
    "x-other": "two",
    "x-api-token": TOKEN,
  };
  for (const request of pulse.requests)
    expect(request).toMatchObject({ line: expect.stringMatching(/^GET \/monitor\/api\//), headers });
});

test("the token and the address are read as people paste them", async () => {
  const { port } = await startPulse();
  const env = { PULSE_BASE_URL: ` "127.0.0.1:${port}/" `, PULSE_API_TOKEN: `'Bearer ${TOKEN}'\r\n` };
  expect(await read(["--base-url", `\${user_config.url}`], env)).toMatchObject({ code: 0, stderr: "" });
  const fromFile = await read(["--token-file", scratchFile(`\uFEFF${TOKEN}\r\n`, 0o644)], {
    ...env,
    PULSE_API_TOKEN: "wrong",
  });
  expect(fromFile.code).toBe(0);
  if (process.platform !== "win32") expect(fromFile.stderr).toContain("readable by other users");
});

test("the address of a page gets the right base, which is found without the token", async () => {
  const pulse = await startPulse();
  expect((await read(["--base-url", `${pulse.url}/docker/overview`])).body.message).toMatch(
    new RegExp(`--base-url ${pulse.url}$`),
  );
  expect(pulse.sent(/GET \/api/).map(({ headers }) => headers["x-api-token"])).toEqual([undefined]);
});

test("HTTP_PROXY carries everything, with a warning about plain HTTP, but never loopback", async () => {
  const pulse = await startPulse();
  const proxy = await startProxy(pulse.port);
  expect((await read(["--base-url", pulse.url], { HTTP_PROXY: proxy.address })).code).toBe(0);
  expect(proxy.seen).toEqual([]);
  const adapter = await useEverything(pulse, "http://pulse.test:7655", [], { http_proxy: proxy.address });
  expect(proxy.seen.map(({ line }) => line)).toContain("GET http://pulse.test:7655/api/agent/events");
  expect(adapter.stderr).toContain("unencrypted");
});

describe.skipIf(!findProgram("openssl"))("TLS", () => {
  test("an untrusted certificate gets no request, and the error has its fingerprint and both remedies", async () => {
    const { tls, fingerprint } = selfSigned();
    const pulse = await startPulse({ tls });
    for (const flags of [[], ["--tls-fingerprint", selfSigned().fingerprint], ["--ca-file", selfSigned().certFile]]) {
      const { body } = await read(["--base-url", pulse.url, ...flags], { NODE_TLS_REJECT_UNAUTHORIZED: "0" });
      expect(body).toMatchObject({
        error: "pulse_unreachable",
        fingerprint,
        message: expect.stringMatching(/--tls-fingerprint.*--ca-file/),
      });
    }
    expect(pulse.requests).toEqual([]);
  });

  test("a pin, --ca-file, SSL_CERT_FILE and SSL_CERT_DIR each make it trusted", async () => {
    const { tls, fingerprint, certFile, folder } = selfSigned();
    const pulse = await startPulse({ tls });
    await useEverything(pulse, `127.0.0.1:${pulse.port}`, ["--tls-fingerprint", `sha256 Fingerprint=${fingerprint}`]);
    for (const [flags, env] of [
      [["--ca-file", certFile]],
      [[], { SSL_CERT_FILE: certFile }],
      [[], { SSL_CERT_DIR: folder }],
    ]) {
      expect((await read(["--base-url", pulse.url, ...flags], env)).code).toBe(0);
    }
  });

  test("a trusted certificate for another name is refused", async () => {
    const { tls, certFile } = selfSigned("DNS:other.test");
    const pulse = await startPulse({ tls });
    expect((await read(["--base-url", pulse.url, "--ca-file", certFile])).body.message).toContain("ALTNAME");
  });

  test("a client certificate is presented, and its absence is named", async () => {
    const [server, client] = [selfSigned(), selfSigned()];
    const pulse = await startPulse({ tls: { ...server.tls, ca: client.tls.cert, requestCert: true } });
    const trust = ["--ca-file", server.certFile];
    expect((await read(["--base-url", pulse.url, ...trust])).body.message).toContain("--client-cert");
    expect(
      (await read(["--base-url", pulse.url, "--client-cert", client.certFile, "--client-key", server.keyFile])).stderr,
    ).toContain("matching pair");
    await useEverything(pulse, pulse.url, [...trust, "--client-cert", client.certFile, "--client-key", client.keyFile]);
  });

  test("HTTPS_PROXY tunnels with CONNECT, sees no token, and the certificate is still checked", async () => {
    const { tls, certFile, fingerprint } = selfSigned();
    const pulse = await startPulse({ tls });
    const proxy = await startProxy(pulse.port);
    const env = { HTTPS_PROXY: `http://me:secret@${proxy.address}` };
    expect((await read(["--base-url", "https://pulse.test"], env)).body.fingerprint).toBe(fingerprint);
    expect((await read(["--base-url", "https://other.test", "--ca-file", certFile], env)).body.message).toContain(
      "ALTNAME",
    );
    expect(
      (await read(["--base-url", "https://pulse.test"], { HTTPS_PROXY: `socks4://${proxy.address}` })).body.message,
    ).toContain("HTTPS_PROXY is not");
    expect(pulse.requests).toEqual([]);
    await useEverything(pulse, "pulse.test", ["--ca-file", certFile], env);
    expect(proxy.seen.at(-1)).toMatchObject({
      line: "CONNECT pulse.test:443",
      headers: { "proxy-authorization": `Basic ${btoa("me:secret")}` },
    });
    expect(JSON.stringify(proxy.seen)).not.toContain(TOKEN);
  });

  test("reads follow a redirect to HTTPS on the same host, and writes name it", async () => {
    const { tls, certFile } = selfSigned();
    const pulse = await startPulse({ tls });
    const port = await listen(
      createServer((request, response) => response.writeHead(301, { location: pulse.url + request.url }).end()),
    );
    const adapter = await useEverything(pulse, `http://127.0.0.1:${port}`, ["--ca-file", certFile]);
    expect((await adapter.call("acknowledge_finding", { finding_id: "finding-1" })).body).toMatchObject({
      error: "redirected",
      url: pulse.url,
    });
    expect(pulse.sent(/acknowledge/)).toEqual([]);
  });
});
