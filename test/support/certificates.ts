import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./files.ts";

/** A fresh self-signed certificate, as files and as options for a server. */
export function selfSigned(names = "IP:127.0.0.1,DNS:pulse.test") {
  const folder = scratchFolder();
  const [certFile, keyFile] = ["cert.pem", "key.pem"].map((name) => join(folder, name));
  const subject = ["-subj", `/CN=${folder.slice(-6)}`, "-addext", `subjectAltName=${names}`];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", keyFile];
  execFileSync("openssl", ["req", "-x509", ...key, ...subject, "-days", "2", "-out", certFile], { stdio: "ignore" });
  const cert = readFileSync(certFile);
  return {
    folder,
    certFile,
    keyFile,
    tls: { cert, key: readFileSync(keyFile) },
    fingerprint: new X509Certificate(cert).fingerprint256,
  };
}
