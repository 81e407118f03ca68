import { platform } from "node:os";
import { Failure, messageOf } from "../../base/failure.ts";
import { clip, oneLine } from "../../base/text.ts";
import { TIMED_OUT } from "./exchange.ts";
import { outcomeUnknown } from "./proof.ts";

const PROXY_FIX =
  "The request goes through a proxy: check HTTPS_PROXY or HTTP_PROXY, with user:password@ if it answers 407, or add Pulse's host to NO_PROXY.";
const MAC_FIX =
  "macOS gives this error to an app that may not use the local network. Allow the MCP client or terminal, and node, under System Settings → Privacy & Security → Local Network, and restart it. Otherwise check that the host is on.";

export interface Attempt {
  baseUrl: string;
  proxied: boolean;
  write: boolean;
  /** How far the exchange got. */
  phase: "connecting" | "sent" | "receiving";
  timeout: number | undefined;
}

/** Names an exchange that ended without a whole answer. */
export function networkFailure(error: unknown, attempt: Attempt): Failure {
  if (error instanceof Failure) return error;
  const code = String((error as { code?: unknown }).code);
  const seconds = (attempt.timeout ?? 0) / 1000;
  const cause = code === TIMED_OUT ? `no answer within ${seconds} s` : clip(oneLine(messageOf(error) || code), 200);
  if (attempt.write && attempt.phase !== "connecting") return outcomeUnknown(`Its answer was lost (${cause}).`, error);
  const unsent = attempt.write ? " The request was not sent." : "";
  if (code === TIMED_OUT) {
    const message = `Pulse at ${attempt.baseUrl} gave ${cause}.${unsent} Try again, or raise --timeout.${attempt.proxied ? ` ${PROXY_FIX}` : ""}`;
    return new Failure("timeout", message, { cause: error });
  }
  if (attempt.phase === "receiving") {
    return new Failure("unexpected_response", `Pulse's answer was cut off (${cause}). Try again.`, { cause: error });
  }
  const [stage, fix] = diagnose(code, attempt);
  return new Failure("pulse_unreachable", `Cannot reach Pulse at ${attempt.baseUrl} (${cause}).${unsent} ${fix}`, {
    details: { stage },
    cause: error,
  });
}

function diagnose(code: string, attempt: Attempt): [stage: string, fix: string] {
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code)) {
    return ["tls", "That port does not speak TLS: start --base-url with http://."];
  }
  if (code.startsWith("ERR_SSL")) {
    return [
      "tls",
      "The TLS handshake failed. If the server wants a client certificate, give --client-cert and --client-key.",
    ];
  }
  if (code === "EHOSTUNREACH" && platform() === "darwin") return [attempt.proxied ? "proxy" : "address", MAC_FIX];
  if (attempt.proxied) return ["proxy", PROXY_FIX];
  if (code === "EHOSTUNREACH" || code === "ENETUNREACH")
    return [
      "address",
      "This machine has no route to that host. Check --base-url, the network or VPN, and that the host is on.",
    ];
  if (code === "EPERM" || code === "EACCES")
    return ["address", "This machine forbids the connection. Check its firewall, and any sandbox of the MCP client."];
  if (code === "ENOTFOUND" || code === "EAI_AGAIN") return ["address", "Check the host name in --base-url."];
  if (attempt.phase === "sent") {
    return [
      "address",
      "The server hung up. Check the scheme and port in --base-url, and whether it wants --client-cert.",
    ];
  }
  return ["address", "Check that Pulse is running, and that --base-url is its address."];
}
