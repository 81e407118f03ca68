import { flag, list, number, part, text, time } from "../lenient.ts";
import { risk } from "./common.ts";

const pbsJobs = list(part({ id: text, store: text, status: text, error: text }));

export const pbs = part({
  uptimeSeconds: number,
  instanceId: text,
  version: text,
  connectionHealth: text,
  storageRisk: risk,
  datastores: list(part({ name: text, status: text, error: text })),
  backupJobs: pbsJobs,
  verifyJobs: pbsJobs,
  syncJobs: pbsJobs,
  pruneJobs: pbsJobs,
  garbageJobs: pbsJobs,
  jobHealthEvidence: list(
    part({
      id: text,
      family: text,
      store: text,
      enabled: flag,
      error: text,
      posture: text,
      postureReason: text,
      "last-run-state": text,
      "worker-id": text,
      "task-status": text,
      freshness: part({ lastRunEndTime: time }),
    }),
  ),
});
