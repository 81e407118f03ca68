import type { Clock } from "../../base/clock.ts";
import { Failure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { randomId } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";
import type { ConfirmMode } from "../settings.ts";
import type { Proposal, Tool } from "../tool.ts";
import type { Consent, WriteAttempt } from "./audit-log.ts";

/** A question stays open for as long as Pulse keeps a plan. */
export const QUESTION_LIFE = 5 * MINUTE;
const MAX_OPEN_QUESTIONS = 1024;

/** A call returns this when it needs the user's yes. The id cannot be guessed, and works only once. */
export interface Question {
  id: string;
  text: string;
  key: string | undefined;
}

/** `true` if the user said yes. Otherwise it says what happened instead, such as "the user declined". */
export type UserReply = true | string;

/** A write that is put aside until its question is answered. */
export interface Suspended {
  tool: Tool;
  /** The arguments as the client gave them. */
  given: JsonObject;
  args: JsonObject;
  proposal: Proposal<unknown>;
  arrivedAt: number;
  attempt: WriteAttempt;
}

/** Decides who must agree to a write, and keeps what one client's user has been asked and has agreed to. */
export class ConsentDesk {
  private readonly granted = new RecentMap<true>(256);
  private readonly open = new Map<string, { write: Suspended; callOff(): void }>();
  private readonly asking = new Map<string, Promise<UserReply>>();

  constructor(
    readonly mode: ConfirmMode,
    private readonly remembers: boolean,
    private readonly clock: Clock,
  ) {}

  /** Returns the consent that applies without asking, or `undefined` if the user has to be asked. */
  standing(key: string | undefined, canAsk: boolean): Consent | undefined {
    if (this.mode === "off") return "off";
    if (key && this.granted.get(key)) return "confirmed_earlier";
    if (canAsk) return undefined;
    return this.mode === "require" ? "not_confirmed" : "client_cannot_ask";
  }

  get isFull(): boolean {
    return this.open.size >= MAX_OPEN_QUESTIONS;
  }

  suspend(write: Suspended, text: string): Question {
    const id = randomId();
    this.open.set(id, { write, callOff: this.clock.after(QUESTION_LIFE, () => this.drop(id)) });
    return { id, text, key: write.proposal.key };
  }

  /** Hands out the write that a question was about. It does so only once, and only until the question expires. */
  take(id: string): Suspended | undefined {
    const entry = this.open.get(id);
    entry?.callOff();
    this.open.delete(id);
    return entry?.write;
  }

  /** If several open questions have the same key, the user is asked once and the reply counts for all of them. */
  askOnce({ text, key }: Question, ask: (text: string) => Promise<UserReply>): Promise<UserReply> {
    const reply = (key ? this.asking.get(key) : undefined) ?? ask(text);
    if (key) this.asking.set(key, reply);
    return reply;
  }

  /** Closes the question with this key. A yes also covers later proposals with that key, but a no does not. */
  settle(key: string | undefined, agreed: boolean): void {
    if (!key) return;
    this.asking.delete(key);
    if (agreed && this.remembers) this.granted.set(key, true);
  }

  dropAll(): void {
    for (const id of this.open.keys()) this.drop(id);
  }

  private drop(id: string): void {
    const write = this.take(id);
    this.settle(write?.proposal.key, false);
    write?.attempt.finish("not_confirmed");
  }
}

export function notConfirmed(cause: string, details: JsonObject = {}): Failure {
  return new Failure(
    "not_confirmed",
    `This needs the user's yes, but ${cause}. Nothing was run. Do not try again unless the user asks. ` +
      "The owner of an unattended agent can start pulse-mcp with --confirm off.",
    { details },
  );
}
