// The morning check for a person: what the insight tools answer, and one status for all of it.
import { messageOf } from "../../base/failure.ts";
import { isoSeconds } from "../../base/time.ts";
import type { Fleet } from "../fleet.ts";
import type { Severity } from "../problems/severity.ts";
import { isShown } from "../redact.ts";
import { updatesOf } from "../resources/facts/index.ts";
import { type Identity, identityOf } from "../resources/identity.ts";
import { readInventory } from "../resources/read.ts";
import { mergeByReason, type Survey, type Unchecked } from "../survey.ts";
import { type ChartedForecast, forecastStorage } from "./forecast-storage.ts";
import { type Attention, getAttention } from "./get-attention.ts";
import { type BackupStatus, getBackupStatus } from "./get-backup-status.ts";
import { getHistory, type History } from "./get-history.ts";

const CHECKS = 5;

export interface Updates {
  unchecked: Unchecked[] | undefined;
  /** How many resources are local-only, so that their updates are not shown. */
  withheld: number;
  resources: (Identity & { updates: string })[];
}

/** An answer that could not be had at all is absent, and named in `unchecked`. */
interface Answers {
  problems?: Attention | undefined;
  backups?: BackupStatus | undefined;
  storage?: ChartedForecast | undefined;
  updates?: Updates | undefined;
  changes?: History | undefined;
}

export interface Report extends Answers {
  /** `incomplete` means that nothing is critical among what could be checked. */
  status: "critical" | "incomplete" | "warning" | "ok";
  asOf: string;
  since: string;
  unchecked: Unchecked[];
}

/** Asks what the insight tools ask. A check that fails is named, and the others go on. */
export async function makeReport(
  fleet: Fleet,
  period: { from: number; now: number },
  progress: (line: string) => void,
): Promise<Report> {
  const since = isoSeconds(period.from);
  const failures: Unchecked[] = [];
  let begun = 0;
  async function check<Answer>(what: string, ask: (survey: Survey) => Promise<Answer>): Promise<Answer | undefined> {
    progress(`[${++begun}/${CHECKS}] Checking ${what}…`);
    return fleet.answer({}, ask).catch((error) => void failures.push({ what, why: messageOf(error) }));
  }
  const problems = await check("problems", getAttention);
  const updates = await check("updates", pendingUpdates);
  const backups = await check("backups", (survey) => getBackupStatus(survey, { since }));
  const changes = await check("changes", (survey) => getHistory(survey, { since }));
  // The forecast comes last, because it takes what is left of the minute's requests.
  const storage = await check("storage", forecastStorage);

  const answers = { problems, backups, storage, updates, changes };
  const noted = Object.values(answers).flatMap((answer) => answer?.unchecked ?? []);
  const unchecked = mergeByReason([...failures, ...noted]);
  return { status: statusOf(answers, unchecked), asOf: isoSeconds(period.now), since, unchecked, ...answers };
}

/** The severities in each part of a report, which are the same ones that a model gets from the tools. */
export function severitiesIn({
  problems,
  backups,
  storage,
}: Answers): Record<"problems" | "backups" | "storage", Severity[]> {
  return {
    problems: problems?.items.map(({ severity }) => severity) ?? [],
    backups: backups?.problems.map(({ severity }) => severity) ?? [],
    storage: storage?.stores.flatMap(({ severity }) => severity ?? []) ?? [],
  };
}

function statusOf(answers: Answers, unchecked: Unchecked[]): Report["status"] {
  const severities = Object.values(severitiesIn(answers)).flat();
  if (severities.includes("critical")) return "critical";
  if (unchecked.length > 0) return "incomplete";
  return severities.length > 0 ? "warning" : "ok";
}

async function pendingUpdates(survey: Survey): Promise<Updates> {
  const { all } = await readInventory(survey);
  const shown = all.filter(isShown);
  return {
    unchecked: survey.unchecked(),
    withheld: all.length - shown.length,
    resources: shown.flatMap((resource) => {
      const updates = updatesOf(resource);
      return updates ? [{ ...identityOf(resource, survey.now), updates }] : [];
    }),
  };
}
