import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Clock } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import { clip } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";
import { isStatelessRevision } from "../incoming.ts";

/** The refusals that someone has to act on, by status. Each names the setting that causes it. */
const CAUSES: Record<number, string> = {
  400: "the client's message or its MCP-Protocol-Version is not valid; check that it is set to Streamable HTTP (400)",
  401: "the secret is missing or wrong; set the client's header to Authorization: Bearer SECRET (401)",
  403: "the Host or Origin is not among --http-allowed-hosts (403)",
  404: "the path is wrong; the client's URL must end in /mcp (404)",
  406: "the client's Accept header must allow application/json and text/event-stream (406)",
  413: "the body is too large (413)",
  415: "the client's Content-Type header must be application/json (415)",
  503: "the server is at a limit, or is stopping (503)",
};
const NO_SESSION =
  "it has no Mcp-Session-Id; check that the client keeps its session, and that no proxy drops that header (400)";
const OLDER_TRANSPORT =
  "the client is set to the older SSE transport; set it to Streamable HTTP, with a URL that ends in /mcp";
const EXPECTS_TLS = "the client speaks TLS; its URL must begin with http://, unless a proxy with TLS is in front";
const TLS_HANDSHAKE = 0x16;
/** An ended session at /mcp, a search for OAuth and a browser's wish for an icon are nobody's mistake. */
const ROUTINE_404 = /^\/(mcp\/?|register|favicon\.ico)(\?|$)|\/\.well-known\//;

/** That transport opens with a GET for a stream. Streamable HTTP asks for a stream only within a session. */
function opensOlderTransport({ method, headers }: IncomingMessage): boolean {
  return method === "GET" && headers.accept?.includes("text/event-stream") === true && !headers["mcp-session-id"];
}

function findCause(request: IncomingMessage, status: number): string | undefined {
  const { url = "", headers } = request;
  if (status === 404 && ROUTINE_404.test(url)) return undefined;
  if ((status === 400 || status === 404) && opensOlderTransport(request)) return OLDER_TRANSPORT;
  const revision = String(headers["mcp-protocol-version"] ?? "");
  const needsSession = revision !== "" && !isStatelessRevision(revision);
  return status === 400 && needsSession && !headers["mcp-session-id"] ? NO_SESSION : CAUSES[status];
}

/**
 * Tells the server's owner of refusals, since many clients hide the reason from their user. Anyone who can reach the
 * port can cause them, so each cause is logged once, and then only counted for a minute.
 */
export class RefusalLog {
  private readonly unlogged = new Map<string, number>();

  constructor(
    private readonly log: Log,
    private readonly clock: Clock,
  ) {}

  noteAnswer(request: IncomingMessage, status: number): void {
    const cause = findCause(request, status);
    if (!cause) return;
    const { socket, headers } = request;
    const { host = "", origin } = headers;
    const quoted = (name: string): string => JSON.stringify(clip(name, 100));
    const names = ` with Host ${quoted(host)}${origin === undefined ? "" : ` and Origin ${quoted(origin)}`}`;
    this.note(`a request from ${socket.remoteAddress}${status === 403 ? names : ""}`, cause);
  }

  /** Node answers what is not HTTP by itself, and then ends the connection with the error of its parser. */
  watch(socket: Socket): void {
    const { remoteAddress } = socket;
    socket.on("error", ({ rawPacket }: Error & { rawPacket?: Buffer }) => {
      if (rawPacket?.[0] === TLS_HANDSHAKE) this.note(`a connection from ${remoteAddress}`, EXPECTS_TLS);
    });
  }

  note(what: string, cause: string): void {
    const count = this.unlogged.get(cause);
    this.unlogged.set(cause, count === undefined ? 0 : count + 1);
    if (count !== undefined) return;
    this.log(`Refused ${what}: ${cause}.`);
    this.clock.after(MINUTE, () => {
      const more = this.unlogged.get(cause);
      this.unlogged.delete(cause);
      if (more) this.log(`Refused ${more} more within a minute: ${cause}.`);
    });
  }
}
