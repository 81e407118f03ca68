import { MINUTE, SECOND } from "../../base/time.ts";
import { span } from "../present/figures.ts";
import { type Check, defineCheck } from "./check.ts";
import { warning } from "./rule.ts";

/** Only Pulse's alerts make a queue critical. */
const queue = defineCheck({
  id: "mail.queue",
  title: "Mail is piling up",
  evidence:
    "`monitoring/monitor_pbs_pmg.go` adds up the queues of the nodes that answer. It gives a node's role as its state, so a node that is down shows only by having no queue.",
  kind: "mail-queue",
  alerts: ["queue-depth", "queue-total", "queue-deferred", "queue-hold", "message-age"],
  besideStatus: true,
  next: "See why the queued mail is not delivered",
  command: "postqueue -p",
  // These are a new install's thresholds, under the names of Pulse's settings. The user's own take their place.
  limits: { queueTotalWarning: 500, deferredQueueWarn: 200, holdQueueWarn: 100, oldestMessageWarnMins: 30 },
  rules: {
    queued: warning("{count} messages are {state}"),
    waiting: warning("The oldest message has waited for {wait}"),
  },
  on: ({ row }) => row.pmg !== undefined,
  find({ row: { pmg } }, { found, limits, settings }) {
    const { queueTotal = 0, queueDeferred = 0, queueHold = 0, nodes = [] } = pmg ?? {};
    const wait = Math.max(0, ...nodes.map(({ queueStatus }) => queueStatus?.oldestAge ?? 0)) * SECOND;
    const readings = [
      ["queueTotalWarning", queueTotal, found.queued({ count: queueTotal, state: "queued" })],
      ["deferredQueueWarn", queueDeferred, found.queued({ count: queueDeferred, state: "deferred" })],
      ["holdQueueWarn", queueHold, found.queued({ count: queueHold, state: "held" })],
      ["oldestMessageWarnMins", wait / MINUTE, found.waiting({ wait: span(wait) })],
    ] as const;
    return readings.map(([limit, value, sign]) => {
      return sign && value >= (settings?.pmgDefaults?.[limit] || limits[limit]) && { ...sign, limit };
    });
  },
});

export const MAIL_CHECKS: Check[] = [queue];
