import type { Symptom } from "../checks/symptom.ts";
import type { Inventory } from "../model/inventory.ts";
import { isShown } from "../model/privacy.ts";
import { comesFrom, type FailingSource, hostOfSource } from "../model/sources.ts";
import { namesOf } from "../present/figures.ts";
import { causeOf } from "./causes.ts";

const STILL_PARTLY_WORKING = /^(paused|pending|degraded|partial)$/;

export function sourceSymptoms(sources: FailingSource[], inventory: Inventory): Symptom[] {
  return sources.map((source) => {
    const { name, type, state, error, lastSuccess } = source;
    const host = hostOfSource(source, inventory);
    const stale = inventory.all.filter((each) => each !== host && each.staleSince && comesFrom(each, source));
    const named = stale.filter(isShown);
    const effect = named.length > 0 ? `the readings of ${namesOf(named)} are old` : "its data is old or missing";
    return {
      kind: "source",
      cause: host ? causeOf(host, "availability") : `source ${type} ${name}`,
      severity: STILL_PARTLY_WORKING.test(state) ? "warning" : "critical",
      message: `Pulse cannot collect from ${name} (${state}), so ${effect}${error ? `. Last error: ${error}` : ""}`,
      resource: host,
      subject: { id: undefined, name, type },
      since: lastSuccess,
    };
  });
}
