// Proxmox Backup Server. The backups that it keeps are judged in backups.ts.
import { datastoresOf, isDatastore, pbsJobsOf } from "../model/pbs-jobs.ts";
import type { Resource } from "../model/resource.ts";
import { type Check, defineCheck, flatten, type Signs } from "./check.ts";
import { reasonsOf } from "./risks.ts";
import { asPulseSays, byState, critical, unknown, warning } from "./rule.ts";

type Datastore = NonNullable<Resource["row"]["pbs"]>["datastores"][number];

const datastore = defineCheck({
  id: "pbs.datastore",
  title: "A PBS datastore is unavailable or has errors",
  kind: "risk",
  effects: ["data at risk"],
  alerts: ["backup-posture-incident", "backup-storage-incident"],
  next: "Check that its disk is mounted and healthy",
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
    const risks = reasonsOf(pbs.storageRisk).map((reason) => found.risk(reason));
    const signs = flatten(risks.length > 0 ? risks : pbs.datastores.map(judge));
    // Each datastore is normally a resource of its own, and has these risks too.
    return signs.map((sign) => ({ ...sign, echo: datastoresOf(resource, inventory).length > 0 }));
  },
});

const job = defineCheck({
  id: "pbs.job",
  title: "A PBS job failed",
  kind: "pbs-job",
  effects: ["no good copy"],
  findings: ["backup"],
  next: "Read the task's log on the PBS, and run the job again",
  command: "proxmox-backup-manager task list --all",
  rules: {
    failed: critical("The {job}: {state}"),
    warning: warning("The {job}: {state}"),
    unexplained: unknown('The {job} is in the state "{state}", which shows no success'),
    // A token that may not list jobs is a choice of the user's, and says nothing about the jobs.
    unread: unknown("Pulse cannot read the {job}: {state}", { minor: true }),
  },
  on: ({ row }) => row.pbs !== undefined,
  find: ({ row, name: host }, { found }) =>
    pbsJobsOf(row).map(({ name, result, state, lastRun }) => {
      const hasRunBadly = result === "failed" || result === "warning";
      const backup = hasRunBadly ? ({ problem: result, kind: "job", host, at: lastRun ?? null } as const) : undefined;
      return result && found[result]({ job: name, state }, { part: name, backup });
    }),
});

export const PBS_CHECKS: Check[] = [datastore, job];
