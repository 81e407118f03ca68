import { readdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { messageOf } from "../../base/failure.ts";
import type { Log } from "../../base/log.ts";
import type { TlsSettings } from "../../pulse/http/connection.ts";
import { CliError, usageError } from "../cli-error.ts";
import type { Environment } from "./environment.ts";
import type { Options } from "./options.ts";
import { readBlocks } from "./pem.ts";
import { readSettingBytes, warnIfReadable } from "./setting-files.ts";

export const TLS_VARIABLES = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"];
const CONVERT =
  "Convert a .p12 or .pfx file with openssl pkcs12 -nodes -in FILE, and a .p7b with openssl pkcs7 -print_certs -in FILE";

export async function readTlsSettings(options: Options, environment: Environment, log: Log): Promise<TlsSettings> {
  const { caFile, tlsFingerprint: fingerprint } = options;
  const named = caFile ? await readCertificates(caFile, "--ca-file") : [];
  // The certificates are read on first use, so that plain HTTP does not pay for reading a directory of them.
  const extraRoots = (): string[] => [
    ...named,
    ...TLS_VARIABLES.flatMap((name) => rootsIn(name, environment(name), log)),
  ];
  return { extraRoots, hasCaFile: named.length > 0, fingerprint, client: await readClientCertificate(options, log) };
}

/** The certificates in a file, in order. One that is cut short is `undefined`. */
function certificatesIn(path: string, source: string): (string | undefined)[] {
  const blocks = readBlocks(readSettingBytes(path, source));
  return blocks.filter(({ label }) => label.endsWith("CERTIFICATE")).map(({ pem }) => pem);
}

async function readCertificates(path: string, flag: string): Promise<string[]> {
  const certificates = certificatesIn(path, flag);
  if (certificates.length === 0) throw new CliError(`The file in ${flag}, '${path}', holds no certificate. ${CONVERT}`);
  const { X509Certificate } = await import("node:crypto");
  return certificates.map((pem = "", index) => {
    try {
      return new X509Certificate(pem).toString();
    } catch {
      throw new CliError(
        `Certificate ${index + 1} of the file in ${flag}, '${path}', is cut short, damaged or in another format. Copy it again, from its BEGIN line to its END line. ${CONVERT}`,
      );
    }
  });
}

/** Reads the certificates that a variable names. Other programs share these variables, so a fault is only a warning. */
function rootsIn(variable: string, paths: string | undefined, log: Log): string[] {
  return (paths?.split(delimiter) ?? []).flatMap((path) => {
    try {
      const files = variable === "SSL_CERT_DIR" ? filesIn(path) : [path];
      const certificates = files.flatMap((file) => certificatesIn(file, variable));
      if (certificates.length === 0) log(`Warning: '${path}' in ${variable} holds no certificate.`);
      if (certificates.includes(undefined))
        log(`Warning: '${path}' in ${variable} holds a certificate that is cut short.`);
      return certificates.filter((pem) => pem !== undefined);
    } catch (error) {
      log(`Warning: ${variable} was passed over. ${messageOf(error)}`);
      return [];
    }
  });
}

function filesIn(folder: string): string[] {
  const paths = readdirSync(folder).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

async function readClientCertificate({ clientCert, clientKey }: Options, log: Log): Promise<TlsSettings["client"]> {
  if (!clientCert && !clientKey) return undefined;
  if (!clientCert || !clientKey)
    throw usageError("--client-cert and --client-key go together. For one file with both, name it twice.");
  const client = { cert: (await readCertificates(clientCert, "--client-cert")).join(""), key: readKey(clientKey, log) };
  try {
    (await import("node:tls")).createSecureContext(client);
  } catch (error) {
    throw new CliError(
      `--client-cert and --client-key must be a matching pair, with no passphrase (${messageOf(error)}).`,
    );
  }
  return client;
}

function readKey(path: string, log: Log): string {
  const file = readSettingBytes(path, "--client-key");
  warnIfReadable(path, "--client-key", log);
  const refusal = (fault: string): CliError => new CliError(`The file in --client-key, '${path}', ${fault}`);
  const key = readBlocks(file).find(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!key) throw refusal("holds no private key in PEM. Convert it with: openssl pkey -in FILE");
  if (!key.pem) throw refusal("is cut short. Copy it again, from its BEGIN line to its END line.");
  if (/BEGIN\sENCRYPTED|4,ENCRYPTED/.test(file.toString("latin1")))
    throw refusal("has a passphrase. Make a copy without it with: openssl pkey -in FILE");
  return key.pem;
}
