import type { Secrets } from "../../base/secrets.ts";

export interface TlsSettings {
  /** PEM text that is trusted beside the system's roots. */
  extraRoots(): string[];
  hasCaFile?: boolean;
  /** 64 lower-case hex digits. A certificate that matches needs no chain and no matching name. */
  fingerprint: string | undefined;
  client: { cert: string; key: string } | undefined;
}

export interface ProxySettings {
  http: string | undefined;
  https: string | undefined;
  bypass: string;
}

/** How to reach Pulse: the same for the manifest, calls and the stream. */
export interface Connection {
  /** Origin and sub-path, with no credentials and no trailing slash. */
  baseUrl: string;
  /** Set if not even a read may follow a redirect to HTTPS, which could lead to another port. */
  refusesRedirects?: boolean;
  token: string | undefined;
  /** The token as it is now, where it comes from a file. */
  rereadToken?: (() => string | undefined) | undefined;
  /** Sent on every request: the organisation, Basic auth and `--header-env`. */
  headers: Record<string, string>;
  secrets: Secrets;
  tls: TlsSettings;
  proxy: ProxySettings;
  /** In milliseconds. */
  timeout: number;
}
