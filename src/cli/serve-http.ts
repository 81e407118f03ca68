import { messageOf } from "../base/failure.ts";
import type { Log } from "../base/log.ts";
import { serveHttp } from "../mcp/http/serve.ts";
import { isLoopback } from "../pulse/http/proxy.ts";
import { CliError } from "./cli-error.ts";
import { readEnvironment } from "./config/environment.ts";
import { type ListenAddress, type Options, pushOptionsOf } from "./config/options.ts";
import { pastedToken } from "./config/pasted.ts";
import { readSecretSetting } from "./config/setting-files.ts";
import { openRuntime } from "./open-runtime.ts";
import { onStopSignal, stderrLog } from "./terminal.ts";

/** Serves MCP over HTTP until a signal comes, and the writes in flight have ended. */
export async function serveOverHttp(
  { host, port }: ListenAddress,
  options: Options,
  onServing: (started: Promise<void>) => void,
): Promise<void> {
  const log = stderrLog();
  const secret = readSecret(options, log);
  const runtime = await openRuntime(options);
  const { token, secrets } = runtime.pulse.http.connection;
  if (secret === token)
    throw new CliError("The secret for --http is Pulse's token, which no client may have. Make another for it.");
  secrets.add(secret);
  onServing(runtime.pulse.live.load());

  const server = await serveHttp(runtime, {
    host: host.replace(/[[\]]/g, ""),
    port,
    secret,
    log: stderrLog(secrets),
    allowedHosts: [host, ...(options.httpAllowedHosts ?? [])],
    ...pushOptionsOf(options),
  }).catch((error) => {
    throw new CliError(`Cannot serve at --http: ${messageOf(error)}. Give a free port, and a host of this machine.`);
  });
  const signalled = new Promise<void>(onStopSignal);
  const url = new URL(`http://${host}:${server.address.port}/mcp`);
  log(`Serving MCP at ${url}`);
  if (!isLoopback(url))
    log("Warning: the secret crosses the network unencrypted, in plain HTTP. Put a proxy with TLS in front.");

  await signalled;
  onStopSignal(() => process.exit(1));
  log("Stopping once the writes in flight have ended. A second signal stops at once.");
  await server.stop();
}

const VARIABLE = "PULSE_MCP_HTTP_TOKEN";
const FLAG = "--http-token-file";
const MIN_LENGTH = 16;
const HOW = "Make one with: openssl rand -hex 32";

/** What a client must send as its bearer token. */
export function readSecret(options: Options, log: Log): string {
  const { httpTokenFile: file } = options;
  const text = file ? readSecretSetting(file, FLAG, log) : readEnvironment(options)(VARIABLE);
  const secret = pastedToken(text, file ? FLAG : VARIABLE);
  if (!secret) throw new CliError(`--http needs a secret for its clients, in ${VARIABLE} or ${FLAG}. ${HOW}`);
  if (secret.length < MIN_LENGTH)
    throw new CliError(`The secret for --http has under ${MIN_LENGTH} characters, and could be guessed. ${HOW}`);
  return secret;
}
