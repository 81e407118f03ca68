import { Failure, messageOf } from "../../base/failure.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import type { Log } from "../../base/log.ts";
import type { Secrets } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import type { AuditFile } from "./audit-file.ts";

const MAX_UNCHECKED_NAMES = 50;

/** How a write came to be allowed or refused, as the audit log records it. */
export type Consent =
  "not_needed" | "off" | "client_cannot_ask" | "client_approves" | "confirmed" | "confirmed_earlier" | "not_confirmed";

/** Follows one write from its arrival to its result. It becomes one line in the audit log, if there is a log. */
export class WriteAttempt {
  consent: Consent = "not_needed";
  /**
   * At first this holds only the names. Until the arguments are validated, any value could be a secret under a misspelt
   * name, which masking would miss.
   */
  arguments: JsonObject;
  /** The action that a `run_action` has planned or found. Other tools have its id among their arguments. */
  actionId: string | undefined;
  /** For a call that writes several resources: the result of each so far, by its id. */
  resources: Record<string, string> | undefined;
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

  /** Call this just before sending. It throws `audit_failed` unless the write is sure to be on record. */
  leave(): void {
    this.log?.leave(this);
    this.hasLeft = true;
  }

  finish(result: string, facts: JsonObject = {}): void {
    this.log?.finish(this, result, facts);
  }
}

/** Makes sure that each attempt gets its line, and that no write is sent while the log cannot be written. */
export class AuditLog {
  /** The attempts that have no line yet. One that has been sent maps to the path of its note. */
  private readonly unfinished = new Map<WriteAttempt, string | undefined>();
  /** The lines that could not be written yet. */
  private readonly backlog: { line: string; note: string | undefined }[] = [];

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
      this.writeBacklog();
      // Appending nothing shows whether the log can still be written.
      this.file.append("");
      const lineIfKilled = this.lineOf(attempt, "outcome_unknown");
      const note = this.file.note(lineIfKilled, this.unfinished.get(attempt));
      this.unfinished.set(attempt, note);
    } catch (error) {
      const message = `The audit log cannot be written (${messageOf(error)}), so nothing was sent. Repair --audit-log, and try again.`;
      throw new Failure("audit_failed", message);
    }
  }

  finish(attempt: WriteAttempt, result: string, facts: JsonObject): void {
    const entry = { line: this.lineOf(attempt, result, facts), note: this.unfinished.get(attempt) };
    if (!this.unfinished.delete(attempt)) return;
    this.backlog.push(entry);
    try {
      this.writeBacklog();
    } catch (error) {
      this.log(`The audit log cannot be written (${messageOf(error)}). Its line was: ${entry.line}`);
      // One unwritten line is enough to block further writes. The refusals that follow changed nothing in Pulse and
      // could pile up without limit, so they are not kept.
      if (!attempt.hasLeft && this.backlog.length > 1) this.backlog.pop();
    }
  }

  /** Writes a line for each attempt that is still open when the process has to end. */
  close(): void {
    for (const attempt of this.unfinished.keys()) attempt.finish(attempt.hasLeft ? "outcome_unknown" : "cancelled");
  }

  private writeBacklog(): void {
    for (let next = this.backlog[0]; next; next = this.backlog[0]) {
      this.file.append(next.line);
      this.backlog.shift();
      this.file.discard(next.note);
    }
  }

  private lineOf(
    { time, tool, arguments: args, consent, actionId, resources }: WriteAttempt,
    result: string,
    facts: JsonObject = {},
  ): string {
    return `${stringifyJson({ time, tool, arguments: this.secrets.maskArguments(args), consent, result, actionId, resources, ...facts })}\n`;
  }
}
