import { appendFileSync, closeSync, fchmodSync, fstatSync, openSync } from "node:fs";
import { Failure, messageOf } from "../base/failure.ts";
import { type JsonObject, stringifyJson } from "../base/json.ts";
import type { Log } from "../base/log.ts";
import { maskSecrets, redact } from "../base/secrets.ts";
import type { Answer } from "../runtime/result.ts";
import type { Consent } from "./consent.ts";

const OWNER_ONLY = 0o600;

export interface WriteAttempt {
  time: string;
  tool: string;
  arguments: JsonObject;
  consent: Consent;
}

/** Appends one JSON line for each write attempt. The file is opened each time, so it can be rotated. */
export class AuditLog {
  private readonly unfinished = new Set<WriteAttempt>();
  private fault: string | undefined;

  /** Throws if the file cannot be written. */
  constructor(
    private readonly path: string,
    private readonly secrets: string[],
    private readonly log: Log,
  ) {
    this.append("");
  }

  /** Throws while the log is failing: whoever asked for it does not want writes that it misses. */
  begin(attempt: WriteAttempt): void {
    this.unfinished.add(attempt);
    const fault = this.fault ?? this.tryAppend("");
    if (fault)
      throw new Failure(
        "audit_failed",
        `The audit log cannot be written (${fault}), so nothing was sent. Repair --audit-log.`,
      );
  }

  finish(attempt: WriteAttempt, { body, failed }: Answer): void {
    this.unfinished.delete(attempt);
    const result = failed ? (typeof body.error === "string" ? body.error : "error") : "ok";
    const line = { ...attempt, arguments: maskSecrets(attempt.arguments), result, outcome: body.outcome };
    const text = redact(stringifyJson(line), this.secrets);
    this.fault = this.tryAppend(`${text}\n`);
    if (this.fault) this.log(`The audit log cannot be written (${this.fault}). Its line was: ${text}`);
  }

  /** For when the process has to end with writes still in flight. */
  close(): void {
    for (const attempt of this.unfinished) this.finish(attempt, { body: { error: "outcome_unknown" }, failed: true });
  }

  /** Gives what went wrong, if anything did. */
  private tryAppend(text: string): string | undefined {
    try {
      this.append(text);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }

  private append(text: string): void {
    const file = openSync(this.path, "a", OWNER_ONLY);
    try {
      if (fstatSync(file).isFile()) fchmodSync(file, OWNER_ONLY);
      appendFileSync(file, text);
    } finally {
      closeSync(file);
    }
  }
}
