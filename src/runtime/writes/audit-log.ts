import { Failure, messageOf } from "../../base/failure.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import type { Secrets } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import type { AuditFile } from "./audit-file.ts";

const MAX_UNCHECKED_NAMES = 50;

/** How a write came to be allowed or refused, as the audit log records it. */
export type Consent = "not_needed" | "off" | "client_cannot_ask" | "confirmed" | "confirmed_earlier" | "not_confirmed";

/** One write from its arrival to its result, which makes one line in the audit log, if there is one. */
export class WriteAttempt {
  consent: Consent = "not_needed";
  /** Until they are valid, any value may be a secret under a misspelt name. */
  arguments: JsonObject;
  hasLeft = false;

  constructor(
    private readonly log: AuditLog | undefined,
    readonly time: string,
    readonly tool: string,
    given: JsonObject,
  ) {
    const names = Object.keys(given).slice(0, MAX_UNCHECKED_NAMES);
    this.arguments = Object.fromEntries(names.map((name) => [clip(name, 64), "[not logged]"]));
    log?.begin(this);
  }

  /** Throws `audit_failed` unless the write will have a record, whatever happens next. */
  leave(): void {
    this.log?.leave(this);
    this.hasLeft = true;
  }

  finish(result: string, facts: JsonObject = {}): void {
    this.log?.finish(this, result, facts);
  }
}

/** Sees to it that each attempt gets its line, and that no write leaves while lines are being lost. */
export class AuditLog {
  /** With the name of its note, once it has left. */
  private readonly unfinished = new Map<WriteAttempt, string | undefined>();
  /** The lines that could not be written yet. */
  private readonly owed: { line: string; note: string | undefined }[] = [];

  constructor(
    private readonly file: AuditFile,
    private readonly secrets: Secrets,
    private readonly log: Log,
  ) {}

  begin(attempt: WriteAttempt): void {
    this.unfinished.set(attempt, undefined);
  }

  leave(attempt: WriteAttempt): void {
    try {
      this.payOff();
      this.file.append("");
      this.unfinished.set(
        attempt,
        this.file.note(this.lineOf(attempt, "outcome_unknown"), this.unfinished.get(attempt)),
      );
    } catch (error) {
      const message = `The audit log cannot be written (${messageOf(error)}), so nothing was sent. Repair --audit-log, and try again.`;
      throw new Failure("audit_failed", message);
    }
  }

  finish(attempt: WriteAttempt, result: string, facts: JsonObject): void {
    const entry = { line: this.lineOf(attempt, result, facts), note: this.unfinished.get(attempt) };
    if (!this.unfinished.delete(attempt)) return;
    this.owed.push(entry);
    try {
      this.payOff();
    } catch (error) {
      this.log(`The audit log cannot be written (${messageOf(error)}). Its line was: ${entry.line}`);
      // One line that is owed holds writes back. Refusals can then come without end, and changed nothing.
      if (!attempt.hasLeft && this.owed.length > 1) this.owed.pop();
    }
  }

  /** For when the process has to end with writes still open. */
  close(): void {
    for (const attempt of this.unfinished.keys()) attempt.finish(attempt.hasLeft ? "outcome_unknown" : "cancelled");
  }

  private payOff(): void {
    for (let next = this.owed[0]; next; next = this.owed[0]) {
      this.file.append(next.line);
      this.owed.shift();
      this.file.discard(next.note);
    }
  }

  private lineOf(
    { time, tool, arguments: args, consent }: WriteAttempt,
    result: string,
    facts: JsonObject = {},
  ): string {
    return `${stringifyJson({ time, tool, arguments: this.secrets.maskArguments(args), consent, result, ...facts })}\n`;
  }
}
