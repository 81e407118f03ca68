import type { IncomingMessage } from "node:http";
import type { Clock } from "../../base/clock.ts";
import type { Log } from "../../base/log.ts";
import { clip } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";

/** The refusals that the server's owner may have to act on, by status. Others are routine, such as an ended session. */
const CAUSES: Record<number, string> = {
  401: "the secret is missing or wrong (401)",
  403: "the Host or Origin is not among --http-allowed-hosts (403)",
  413: "the body is too large (413)",
  503: "the server is at a limit, or is stopping (503)",
};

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

  noteAnswer({ socket, headers: { host = "", origin } }: IncomingMessage, status: number): void {
    const cause = CAUSES[status];
    if (!cause) return;
    const quoted = (name: string): string => JSON.stringify(clip(name, 100));
    const names = ` with Host ${quoted(host)}${origin === undefined ? "" : ` and Origin ${quoted(origin)}`}`;
    this.note(`a request from ${socket.remoteAddress}${status === 403 ? names : ""}`, cause);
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
