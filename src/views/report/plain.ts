// The answers' sentences are written for a model, and Pulse's repeat what a row of the report says already.

/** The name of a tool or of a tool's argument. Whoever reads a report has neither at hand. */
const ADVICE_FOR_A_MODEL =
  /(?<=[.!] )(?:get_[a-z_]+ says why|Give one, or its host, as resourceId|Ask about one host)\.$/;

/** Rewrites the advice that only a model could follow. */
export function forPerson(sentence: string): string {
  return sentence
    .replace(ADVICE_FOR_A_MODEL, "")
    .replace("get_backup_status has them all.", "--json has them all.")
    .replace("Ask about a shorter period.", "Give a shorter --since.")
    .replace(": see get_resource_context", "")
    .replace("only for settings:read.", "only for a token with settings:read.")
    .trim();
}
