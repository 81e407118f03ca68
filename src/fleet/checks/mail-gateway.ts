import { MINUTE, SECOND } from "../../base/time.ts";
import { span } from "../present/figures.ts";
import { type Check, defineCheck } from "./check.ts";
import { byState, warning } from "./rule.ts";

const node = defineCheck({
  id: "mail.node",
  title: "A node of a mail gateway is down",
  kind: "service",
  effects: ["failing"],
  besideStatus: true,
  next: "Check that node, and the state of the cluster",
  command: "pmgcm status",
  rules: {
    // Pulse writes a node's role in its cluster where its state should be.
    state: byState("Its node {name}", {
      fine: ["online", "master", "node", "standalone"],
      warning: ["degraded", "warning"],
      critical: ["offline", "down", "error"],
    }),
  },
  on: ({ row }) => row.pmg !== undefined,
  find: ({ row }, { found }) => row.pmg?.nodes.map(({ name, status }) => found.state({ name, state: status })),
});

/** Only Pulse's alerts make a queue critical. */
const queue = defineCheck({
  id: "mail.queue",
  title: "Mail is piling up",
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

export const MAIL_CHECKS: Check[] = [node, queue];
