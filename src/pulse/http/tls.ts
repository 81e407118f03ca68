import { existsSync, readFileSync } from "node:fs";
import tls, { type SecureContext, type TLSSocket } from "node:tls";
import type { buildConnector } from "undici";
import { Failure } from "../../base/failure.ts";
import type { TlsSettings } from "./connection.ts";

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

export function createContext(settings: TlsSettings): SecureContext {
  return tls.createSecureContext({
    ca: [...new Set([...settings.extraRoots(), ...systemRoots()])],
    ...settings.client,
  });
}

/** Go trusts the system's store, and so a private CA that was installed there. Node by itself does not. */
function systemRoots(): readonly string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  if (getCACertificates) return [...tls.rootCertificates, ...getCACertificates("system")];
  const bundle = SYSTEM_BUNDLES.find((path) => existsSync(path));
  return bundle ? [readFileSync(bundle, "utf8")] : tls.rootCertificates;
}

/**
 * Judges the certificate after the handshake and before undici gets the socket, so before any byte of
 * a request. Node's own refusal would come without the fingerprint that the user needs.
 */
export function verifying(connect: buildConnector.connector, settings: TlsSettings): buildConnector.connector {
  return (options, callback) =>
    connect(options, (error, socket) => {
      if (error) return callback(error, null);
      const refusal = judge(socket as TLSSocket, settings);
      if (!refusal) return callback(null, socket);
      socket.destroy();
      callback(refusal, null);
    });
}

function judge(socket: TLSSocket, { fingerprint: pinned, hasCaFile }: TlsSettings): Failure | undefined {
  const fingerprint = socket.getPeerCertificate().fingerprint256 ?? "unknown";
  if (pinned ? fingerprint.replaceAll(":", "").toLowerCase() === pinned : socket.authorized) return undefined;
  const fault = String(socket.authorizationError);
  const cause = pinned ? "does not match --tls-fingerprint" : `is not trusted (${fault})`;
  const otherWay = pinned ? "Or leave the pin out, and trust its issuer with --ca-file." : howToTrust(fault, hasCaFile);
  return new Failure(
    "pulse_unreachable",
    `Pulse's TLS certificate ${cause}, so nothing was sent. Its SHA-256 fingerprint is ${fingerprint}. ` +
      `If that is your server's, pin it with --tls-fingerprint. ${otherWay}`,
    { details: { stage: "tls", fingerprint } },
  );
}

function howToTrust(fault: string, hasCaFile = false): string {
  if (fault.includes("ALTNAME"))
    return "It is for another name than the one in --base-url, which --ca-file cannot cure.";
  if (/EXPIRED|NOT_YET_VALID/.test(fault)) return "Or renew it, if this machine's date is right.";
  return hasCaFile
    ? "The file in --ca-file lacks its issuer: it needs the root, and any intermediate that Pulse does not send."
    : "Or trust its issuer with --ca-file.";
}
