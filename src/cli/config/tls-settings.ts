import { readdirSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { messageOf } from "../../base/failure.ts";
import type { Log } from "../../base/log.ts";
import type { TlsSettings } from "../../pulse/http/connection.ts";
import { CliError, usageError } from "../cli-error.ts";
import type { Environment } from "./environment.ts";
import type { Options } from "./options.ts";
import { readSecretSetting, readSetting } from "./setting-files.ts";

export const TLS_VARIABLES = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"];

export async function readTlsSettings(options: Options, environment: Environment, log: Log): Promise<TlsSettings> {
  const { caFile, tlsFingerprint: fingerprint } = options;
  const named = caFile ? [readSetting(caFile, "--ca-file")] : [];
  if (named.some((pem) => !pem.includes("CERTIFICATE-----"))) {
    throw new CliError("--ca-file holds no PEM certificate. Convert it with: openssl x509 -inform der -in FILE");
  }
  // The certificates are read on first use, so that plain HTTP does not pay for reading a directory of them.
  const extraRoots = (): string[] => [
    ...named,
    ...TLS_VARIABLES.flatMap((name) => rootsIn(name, environment(name), log)),
  ];
  return { extraRoots, fingerprint, client: await readClientCertificate(options, log) };
}

/** Reads the certificates that a variable names. As in Go, a file that cannot be read is skipped. */
function rootsIn(variable: string, paths: string | undefined, log: Log): string[] {
  return (paths?.split(delimiter) ?? []).flatMap((path) => {
    try {
      const files = variable === "SSL_CERT_DIR" ? filesIn(path) : [path];
      return files.map((file) => readSetting(file, variable));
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
  const client = {
    cert: readSetting(clientCert, "--client-cert"),
    key: readSecretSetting(clientKey, "--client-key", log),
  };
  try {
    (await import("node:tls")).createSecureContext(client);
  } catch (error) {
    throw new CliError(
      `--client-cert and --client-key must be a matching pair in PEM, with no passphrase (${messageOf(error)}).`,
    );
  }
  return client;
}
