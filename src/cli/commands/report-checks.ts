import { messageOf } from "../../base/failure.ts";
import { distinct, groupBy } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import { attention } from "../../fleet/attention.ts";
import { backupStatus } from "../../fleet/backups/status.ts";
import { updatesOf } from "../../fleet/facts.ts";
import type { Fleet } from "../../fleet/fleet.ts";
import { storageOutlook } from "../../fleet/forecast/outlook.ts";
import { whatChanged } from "../../fleet/past.ts";
import type { Gap, Survey } from "../../fleet/survey.ts";
import type { Report, Updates } from "../../views/report/report.ts";

const CHECKS = 5;

/** Asks what the insight tools ask. A check that fails is named, and the others go on. */
export async function runChecks(
  fleet: Fleet,
  period: { from: number; now: number },
  progress: (line: string) => void,
): Promise<Report> {
  const since = isoSeconds(period.from);
  const failures: Gap[] = [];
  let begun = 0;
  async function check<Answer>(what: string, ask: (survey: Survey) => Promise<Answer>): Promise<Answer | undefined> {
    progress(`[${++begun}/${CHECKS}] Checking ${what}…`);
    return ask(await fleet.survey()).catch((error) => void failures.push({ what, why: messageOf(error) }));
  }
  const problems = await check("problems", (survey) => attention(survey));
  const updates = await check("updates", pendingUpdates);
  const backups = await check("backups", (survey) => backupStatus(survey, { since }));
  const changes = await check("changes", (survey) => whatChanged(survey, { since }));
  // Last, because it takes what is left of the minute's requests.
  const storage = await check("storage", (survey) => storageOutlook(survey));

  const noted = [problems, backups, storage?.outlook, updates, changes].flatMap((answer) => answer?.unchecked ?? []);
  if (problems && problems.coverage !== "current" && noted.length === 0)
    noted.push({ what: "alerts", why: `Pulse's coverage of the fleet is ${problems.coverage ?? "unknown"}.` });
  const unchecked = [...groupBy([...failures, ...noted], ({ why }) => why)].map(([why, same]) => ({
    what: distinct(same.flatMap(({ what }) => what.split(", "))).join(", "),
    why,
  }));
  return { asOf: isoSeconds(period.now), since, unchecked, problems, backups, storage, updates, changes };
}

async function pendingUpdates(survey: Survey): Promise<Updates> {
  const { all } = await survey.inventory();
  return {
    unchecked: survey.unchecked(),
    withheld: all.filter(({ localOnly }) => localOnly).length,
    resources: all.flatMap((resource) => {
      const updates = updatesOf(resource);
      return updates ? [{ ...survey.show.identity(resource), updates }] : [];
    }),
  };
}
