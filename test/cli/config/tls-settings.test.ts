import { createPrivateKey, X509Certificate } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { readTlsSettings } from "../../../src/cli/config/tls-settings.ts";
import { selfSigned } from "../../support/certificates.ts";
import { scratchFile } from "../../support/files.ts";
import { findProgram } from "../../support/programs.ts";

const SAVED = {
  "as it is": (pem) => pem,
  indented: (pem) => pem.replace(/^/gm, "    "),
  "on one line": (pem) => pem.replaceAll("\n", " "),
  "with no line breaks": (pem) => pem.replaceAll("\n", ""),
  "as a JSON string": (pem) => JSON.stringify(pem.replaceAll("\n", "\r\n")),
  "quoted in a mail": (pem) => `Here it is:\n${pem.replace(/^/gm, "> ")}\n-- \nMe`,
  "with blank lines and a BOM": (pem) => `\ufeff${pem.replaceAll("\n", "\r\n\r\n")}`,
  "in UTF-16": (pem) => Buffer.from(`\ufeff${pem}`, "utf16le"),
  "in base64": (pem) => btoa(pem),
};

describe.skipIf(!findProgram("openssl"))("files of certificates and keys", () => {
  let [cert, key, other] = ["", "", ""];
  beforeAll(() => {
    const { tls } = selfSigned();
    [cert, key, other] = [tls.cert, tls.key, selfSigned().tls.cert].map(String);
  });
  const read = (options, variables = {}, log = (_line) => {}) =>
    readTlsSettings(options, (name) => variables[name], log);
  const roots = async (content) => (await read({ caFile: scratchFile(content) })).extraRoots();

  test.each(Object.keys(SAVED))("saved %s, they are read like clean ones", async (how) => {
    const [chain, both] = [cert + other, key + cert].map((pem) => scratchFile(SAVED[how](pem)));
    expect((await read({ caFile: chain })).extraRoots()).toEqual([cert, other]);
    expect((await read({}, { SSL_CERT_FILE: chain })).extraRoots()).toEqual([cert, other]);
    expect((await read({ clientCert: both, clientKey: both })).client).toEqual({ cert, key });
  });

  test("a certificate in DER, or without its first and last line, is read", async () => {
    expect(await roots(new X509Certificate(cert).raw)).toEqual([cert]);
    expect(await roots(cert.replace(/-----.*/g, ""))).toEqual([cert]);
  });

  test("a certificate that lacks its end, a line or its beginning is refused, with its file", async () => {
    const damaged = /Certificate 2 of the file in --ca-file, '.*file', is cut short/;
    await expect(roots(other + cert.slice(0, 300))).rejects.toThrow(damaged);
    await expect(roots(other + cert.slice(0, 300) + other)).rejects.toThrow(damaged);
    await expect(roots(other + cert.replace(/\n.*\n/, "\n"))).rejects.toThrow(damaged);
    await expect(roots(cert.slice(100))).rejects.toThrow(/'.*file', holds no certificate/);
  });

  test("a variable's file keeps its whole certificates, and the one that is cut short is named", async () => {
    const warnings = [];
    const variables = { SSL_CERT_FILE: scratchFile(other.slice(0, 300) + cert) };
    expect((await read({}, variables, (line) => warnings.push(line))).extraRoots()).toEqual([cert]);
    expect(warnings).toEqual([expect.stringMatching(/SSL_CERT_FILE.*cut short/)]);
  });

  test("a key that cannot be used is refused with the cause", async () => {
    const withKey = (text) => read({ clientCert: scratchFile(cert), clientKey: scratchFile(text) });
    for (const type of ["pkcs8", "sec1"]) {
      const locked = createPrivateKey(key).export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "word" });
      await expect(withKey(locked)).rejects.toThrow("has a passphrase");
    }
    await expect(withKey(key.slice(0, 90))).rejects.toThrow("cut short");
    await expect(withKey(cert)).rejects.toThrow("no private key");
  });

  test("a key that is given in place of its path is not quoted", async () => {
    const refusal = "--client-key takes the path of a file. Save the text in one.";
    await expect(read({ clientCert: scratchFile(cert), clientKey: key })).rejects.toMatchObject({ message: refusal });
  });
});
