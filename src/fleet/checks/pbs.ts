// Proxmox Backup Server. The backups that it keeps are judged in backups.ts.
import { HOUR } from "../../base/time.ts";
import { datastoresOf, isDatastore, isSuccess, jobNamedIn, pbsJobsOf } from "../model/pbs-jobs.ts";
import type { Resource } from "../model/resource.ts";
import { span } from "../present/figures.ts";
import { type Check, defineCheck, flatten, type Signs } from "./check.ts";
import { isAboutSpace, reasonsOf } from "./risks.ts";
import { asPulseSays, byState, critical, unknown, warning } from "./rule.ts";
import { topicOf } from "./symptom.ts";
import { spaceTopic } from "./topics.ts";

type Datastore = NonNullable<Resource["row"]["pbs"]>["datastores"][number];

const datastore = defineCheck({
  id: "pbs.datastore",
  title: "A PBS datastore is unavailable or has errors",
  evidence:
    "`pkg/pbs/client.go`: `status` is `available` if PBS answered for the datastore, and else `unavailable`, with the request's error in `error`.",
  kind: "risk",
  effects: ["data at risk"],
  alerts: ["backup-posture-incident", "backup-storage-incident"],
  next: "Check that its disk is mounted and healthy, and that it is not in maintenance mode",
  command: "proxmox-backup-manager datastore list",
  rules: {
    state: byState("PBS datastore {name}", {
      fine: ["available", "online", "ok", "running"],
      warning: ["degraded", "warn", "warning", "read_only"],
      critical: ["offline", "unavailable", "error", "failed"],
    }),
    error: warning("PBS datastore {name} reports {error}"),
    risk: asPulseSays(),
  },
  on: (resource) => isDatastore(resource) || resource.row.pbs !== undefined,
  find(resource, { found, inventory }) {
    const judge = ({ name, status, error }: Datastore): Signs => [
      found.state({ name, state: status }),
      error !== undefined && found.error({ name, error }),
    ];
    const { pbs, storage } = resource.row;
    if (!pbs) {
      // A datastore's own row lacks PBS's word for its state. That matters where Pulse has made no risk of the word.
      const listed = inventory
        .get(resource.links.parentId)
        ?.row.pbs?.datastores.find(({ name }) => name === resource.name);
      return listed && !storage?.risk && judge(listed);
    }
    // Each datastore is normally a resource of its own, and the server's row only repeats what is wrong with it.
    const stores = datastoresOf(resource, inventory);
    const echo = stores.length > 0;
    const risks = reasonsOf(pbs.storageRisk).map((reason) => {
      const store = stores.find(({ name }) => reason.message.startsWith(`PBS datastore ${name} `));
      const topic = store && (isAboutSpace(reason) ? spaceTopic(store) : topicOf("pbs.datastore", store));
      return found.risk(reason, topic ? { echo, topic } : { echo });
    });
    return risks.length > 0 ? risks : flatten(pbs.datastores.map(judge)).map((sign) => ({ ...sign, echo }));
  },
});

const job = defineCheck({
  id: "pbs.job",
  title: "A PBS job failed, or did not run",
  evidence:
    "`pkg/pbs/client.go`: `jobHealthEvidence` lists the configured jobs and, apart from them, every task of the last 35 days with PBS's own status. Since 6.8 a failed job is also an incident of its datastore.",
  kind: "pbs-job",
  effects: ["no good copy"],
  alerts: ["pbs_job_failed"],
  findings: ["backup"],
  next: "Read the task's log on the PBS, and run the job again",
  command: "proxmox-backup-manager task list --all",
  // Pulse calls a job overdue from the second in which it is due, and also while it runs.
  limits: { overdueAfterHours: 1 },
  rules: {
    failed: critical("The {job}: {status}"),
    warning: warning("The {job}: {status}"),
    noResult: unknown("The {job} ended without a result, as it does when its server crashes"),
    overdue: warning("The {job} is {delay} overdue"),
    incident: asPulseSays(),
  },
  topic: (resource, _inventory, part) => ({
    check: "pbs.job",
    about: (isDatastore(resource) && resource.links.parentId) || resource.id,
    part,
  }),
  on: (resource) => isDatastore(resource) || resource.row.pbs !== undefined,
  find({ row, name: host, staleSince }, { found, limits, now }) {
    const jobs = pbsJobsOf(row).filter(({ isEnabled }) => isEnabled);
    const ofJobs = jobs.map(({ key: part, name: job, status = "OK", lastRun, missedAt, isRunning }) => {
      if (/^unknown$/i.test(status)) return found.noResult({ job }, { part });
      if (!isSuccess(status)) {
        const problem = /^warn/i.test(status) ? "warning" : "failed";
        return found[problem]({ job, status }, { part, backup: { problem, kind: "job", host, at: lastRun ?? null } });
      }
      const delay = missedAt === undefined || isRunning ? 0 : (staleSince ?? now) - missedAt;
      const backup = { problem: "stale", kind: "job", host, lastSuccessAt: lastRun ?? null } as const;
      return delay > limits.overdueAfterHours * HOUR && found.overdue({ job, delay: span(delay) }, { part, backup });
    });
    const ofIncidents = row.incidents
      .filter(({ code }) => code === "pbs_job_failed")
      .map(({ severity = "warning", summary: message = "A job failed" }) =>
        found.incident({ severity, message }, { part: jobNamedIn(message) }),
      );
    return [ofJobs, ofIncidents];
  },
});

export const PBS_CHECKS: Check[] = [datastore, job];
