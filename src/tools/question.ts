import { clip, oneLine } from "../base/text.ts";

const MAX_FACT_LENGTH = 1000;

/** A question for the user, one fact a line. No value can break its line and pose as another fact. */
export function question(headline: string, facts: Record<string, unknown>): string {
  const lines = Object.entries(facts)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${clip(oneLine(String(value)), MAX_FACT_LENGTH)}`);
  return [headline, "", ...lines].join("\n");
}
