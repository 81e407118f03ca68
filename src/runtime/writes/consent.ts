import type { Clock } from "../../base/clock.ts";
import { Failure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { RecentMap } from "../../base/recent-map.ts";
import { randomId } from "../../base/text.ts";
import { MINUTE } from "../../base/time.ts";
import type { ToolResult } from "../result.ts";
import type { Settings } from "../settings.ts";
import type { Proposal, Tool } from "../tool.ts";
import type { Consent, WriteAttempt } from "./audit-log.ts";

/** A question stays open for as long as Pulse keeps a plan. */
export const QUESTION_LIFE = 5 * MINUTE;
const MAX_OPEN_QUESTIONS = 1024;

/** A call returns this when it needs the user's yes. The id cannot be guessed, and allows only one write. */
export interface Question {
  id: string;
  text: string;
  key: string | undefined;
  /** The name of the tool that asks. */
  tool: string;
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

/** A yes that has been used. It keeps no arguments, which can be megabytes: a repeated call brings them again. */
export interface UsedYes extends Pick<Suspended, "proposal" | "arrivedAt"> {
  /** The fingerprint of the tool's name and arguments. */
  call: string;
  /** The latest call that carried this yes, or the one that sent its write. */
  latest: Promise<Resumed>;
}

/** How a call that carried a yes ended, and whether it sent a write. */
export interface Resumed {
  result: ToolResult;
  hasLeft: boolean;
}

/** A question that is before the user now. */
interface Asking {
  tool: string;
  /** That of the call which asks. The question is withdrawn when it aborts. */
  signal: AbortSignal;
  reply: Promise<UserReply>;
}

/** Decides who must agree to a write, and keeps what one client's user has been asked and has agreed to. */
export class ConsentDesk {
  private readonly granted = new RecentMap<true>(256);
  private readonly open = new Map<string, { write: Suspended; callOff(): void }>();
  private readonly asking = new Map<string, Asking>();
  /** By the ids of their questions. */
  readonly used: RecentMap<UsedYes>;

  constructor(
    private readonly settings: Settings,
    private readonly remembers: boolean,
    private readonly clock: Clock,
  ) {
    this.used = new RecentMap(256, { clock, maxAge: QUESTION_LIFE });
  }

  /** Returns the consent that applies without asking, or `undefined` if the user has to be asked. */
  standing({ tool, args, proposal: { key } }: Suspended, canAsk: boolean): Consent | undefined {
    const { confirm, clientApproves } = this.settings;
    if (confirm === "off") return "off";
    if (key && this.granted.get(key)) return "confirmed_earlier";
    if (canAsk) return undefined;
    if (confirm === "require") return "not_confirmed";
    if (!tool.needsYes?.(args)) return "client_cannot_ask";
    return clientApproves?.includes(tool.name.toLowerCase()) ? "client_approves" : "not_confirmed";
  }

  /** Why a write was refused without a question, and what its user can do about that. */
  get whyNobodyIsAsked(): string {
    return this.settings.confirm === "require"
      ? "this client cannot ask, and --confirm is require"
      : "this client cannot ask, and the change cannot be taken back. The user can make it in Pulse, or run pulse-mcp " +
          "setup again with the same flags and --allow-writes, which turns on the client's own prompt if it has one";
  }

  get isFull(): boolean {
    return this.open.size >= MAX_OPEN_QUESTIONS;
  }

  suspend(write: Suspended, text: string): Question {
    const id = randomId();
    this.open.set(id, { write, callOff: this.clock.after(QUESTION_LIFE, () => this.drop(id)) });
    return { id, text, key: write.proposal.key, tool: write.tool.name };
  }

  /** Hands out the write that a question was about. It does so only once, and only until the question expires. */
  take(id: string): Suspended | undefined {
    const entry = this.open.get(id);
    entry?.callOff();
    this.open.delete(id);
    return entry?.write;
  }

  /**
   * Two steps of one plan that come together share one question. The same step again is a retry, and asks anew,
   * because the first question may never have reached the user.
   */
  async askOnce(
    { text, key, tool }: Question,
    signal: AbortSignal,
    ask: (text: string) => Promise<UserReply>,
  ): Promise<UserReply> {
    const other = key ? this.asking.get(key) : undefined;
    if (other && other.tool !== tool) {
      const shared = await this.clock.within(other.reply, QUESTION_LIFE, signal, other.signal);
      if (!other.signal.aborted || signal.aborted) return shared ?? "the question got no answer";
    }
    const reply = ask(text);
    if (key) this.asking.set(key, { tool, signal, reply });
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

export function answeredTooLate(): Failure {
  return new Failure(
    "not_confirmed",
    "This question has expired or was answered already, so this call ran nothing. An earlier yes to it may have taken " +
      "effect: read the current state before trying again.",
  );
}

export function notConfirmed(cause: string, details: JsonObject = {}): Failure {
  return new Failure(
    "not_confirmed",
    `This needs the user's yes, but ${cause}. Nothing was run. Do not try again unless the user asks. ` +
      "The owner of an unattended agent can start pulse-mcp with --confirm off.",
    { details },
  );
}
