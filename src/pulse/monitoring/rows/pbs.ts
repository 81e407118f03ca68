import { flag, list, number, part, text, time } from "../lenient.ts";
import { risk } from "./common.ts";

/** The row also has `verifyJobs`, `syncJobs` and the like, which no poller fills. */
export const pbs = part({
  uptimeSeconds: number,
  instanceId: text,
  version: text,
  connectionHealth: text,
  storageRisk: risk,
  datastores: list(part({ name: text, status: text, error: text })),
  jobHealthEvidence: list(
    part({
      id: text,
      family: text,
      store: text,
      remote: text,
      namespace: text,
      enabled: flag,
      confidence: text,
      error: text,
      postureReason: text,
      "last-run-state": text,
      "worker-type": text,
      "worker-id": text,
      "task-status": text,
      "task-starttime": number,
      freshness: part({ lastRunEndTime: time, nextRun: time }),
    }),
  ),
});
