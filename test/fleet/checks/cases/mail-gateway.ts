import { only } from "../../../support/checks.ts";

const gateway = (pmg, pmgDefaults = undefined) =>
  only("pmg", { pmg }, pmgDefaults && { settings: { enabled: true, pmgDefaults } });
const waiting = (seconds) => ({
  nodes: [{}, { queueStatus: { oldestAge: 5 } }, { queueStatus: { oldestAge: seconds } }],
});

export default {
  "mail.queue": [
    ["an empty queue passes", gateway({})],
    [
      "queues just below each limit pass",
      gateway({ queueTotal: 499, queueDeferred: 199, queueHold: 99, ...waiting(1799) }),
    ],
    ["500 messages are a warning", gateway({ queueTotal: 500 }), "warning: 500 messages are queued"],
    ["so are 200 deferred", gateway({ queueDeferred: 200 }), "warning: 200 messages are deferred"],
    ["so are 100 held", gateway({ queueHold: 100 }), "warning: 100 messages are held"],
    [
      "so is a wait of 30 minutes on any node",
      gateway(waiting(1800)),
      "warning: The oldest message has waited for 30m",
    ],
    ["the user's higher limit counts", gateway({ queueDeferred: 300 }, { deferredQueueWarn: 2000 })],
    ["so does a lower one", gateway({ queueHold: 5 }, { holdQueueWarn: 5 }), "warning: 5 messages are held"],
    ["a limit that is switched off is no limit of zero", gateway({ queueHold: 5 }, { holdQueueWarn: 0 })],
  ],
};
