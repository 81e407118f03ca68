import { Failure } from "../base/failure.ts";
import { RecentMap } from "../base/recent-map.ts";
import type { Confirmation } from "./tool.ts";

export type ConfirmMode = "ask" | "require" | "off";

/** How a write came to be allowed or refused, as the audit log records it. */
export type Consent = "not_needed" | "off" | "client_cannot_ask" | "confirmed" | "confirmed_earlier" | "not_confirmed";

/** Puts a question to the user. Gives `true` for a yes, else what happened instead. */
export type Ask = (question: string) => Promise<true | string>;

/** Decides who must agree to a write, and remembers what the user has agreed to. */
export class ConsentDesk {
  private readonly granted = new RecentMap<true>(256);
  private readonly open = new Map<string, Promise<true | string>>();

  constructor(readonly mode: ConfirmMode) {}

  /** The consent that needs no question, if there is one. */
  standing({ key }: Confirmation, canAsk: boolean): Consent | undefined {
    if (this.mode === "off") return "off";
    if (key && this.granted.get(key)) return "confirmed_earlier";
    return canAsk || this.mode === "require" ? undefined : "client_cannot_ask";
  }

  /** Throws `not_confirmed` for anything but a yes. */
  async obtain({ question, key }: Confirmation, ask: Ask | undefined): Promise<void> {
    if (!ask) throw notConfirmed("this client cannot ask, and --confirm is require");
    const asking = (key ? this.open.get(key) : undefined) ?? ask(question);
    if (key) this.open.set(key, asking);
    const answer = await asking;
    if (answer === true) return;
    if (key) this.open.delete(key);
    throw notConfirmed(answer);
  }

  remember({ key }: Confirmation): void {
    if (!key) return;
    this.open.delete(key);
    this.granted.set(key, true);
  }
}

function notConfirmed(cause: string): Failure {
  return new Failure(
    "not_confirmed",
    `This needs the user's yes, but ${cause}. Nothing was sent. Do not try again unless the user asks. ` +
      "The owner of an unattended agent can start pulse-mcp with --confirm off.",
  );
}
