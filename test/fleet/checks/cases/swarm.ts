import { HOUR, MINUTE } from "../../../../src/base/time.ts";
import { ago, alertOn, row } from "../../../support/checks.ts";
import { among, engine, MANAGER, onWorker, SILENT, service, task, WORKER } from "../../../support/container-rows.ts";

const member = (localState, error = undefined) => among(engine("dock", { swarm: { localState, error } }));
const counted = (runningTasks, desiredTasks, fields = {}) => service({ runningTasks, desiredTasks, ...fields });
const updated = (state, fields = {}) => among(counted(2, 2, { serviceUpdate: { state, ...fields } }));
const allowing = (serviceWarnGapPercent) => ({
  settings: { enabled: true, dockerDefaults: { serviceWarnGapPercent } },
});
const node = (currentState, fields = {}) =>
  among(row("docker-swarm-node", "n", { docker: { currentState, ...fields } }));
const withAlert = (rows, fields = {}) => ({
  ...among(...rows),
  alerts: [
    alertOn("docker:dock/service/s1", "docker-service-health", { severity: "critical", message: "Short", ...fields }),
  ],
});
const old = (exitCode) => onWorker("old", "exited", { exitCode });
const isNew = (what, word) => `unknown: Its ${what} is "${word}", which is not known to pulse-mcp`;

const ROLLED_BACK = "Its last update was rolled back, so it runs the version before";
const REFUTED = "info minor: Short (Pulse counts the containers of old tasks as wanted)";

export default {
  "swarm.membership": [
    ["an engine in no swarm passes", among(engine("dock"))],
    ["an active one passes", member("Active")],
    ["a service's copy of its manager's state is not judged", among(service({ swarm: { localState: "locked" } }))],
    ["a lost quorum", member("active", "no leader"), "warning: Its swarm reports an error (no leader)"],
    ["joining", member("pending", "timeout"), "warning: It is still trying to join its swarm (timeout)"],
    ["locked", member("locked"), "critical: Its swarm is locked, and waits for the unlock key"],
    ["an error", member("error"), "critical: It cannot take part in its swarm (Pulse gives no reason)"],
    ["a new state", member("musing"), isNew("state in the swarm", "musing")],
  ],

  "swarm.service": [
    ["all its tasks run", among(counted(2, 2))],
    ["it is scaled to zero", among(counted(0, 0))],
    ["its job is done", among(counted(0, 1, { mode: "replicated-job", completedTasks: 1 }))],
    ["no task runs", among(counted(0, 2)), "critical: 0 of 2 replicas ready"],
    ["one is missing", among(counted(1, 2)), "warning: 1 of 2 replicas ready"],
    [
      "fewer are missing than the user allows",
      { ...among(counted(10, 11)), ...allowing(10) },
      "info minor: 10 of 11 replicas ready",
    ],
    ["as many as that", { ...among(counted(9, 10)), ...allowing(10) }, "warning: 9 of 10 replicas ready"],
    [
      "an update replaces one",
      among(counted(1, 2, { serviceUpdate: { state: "updating" } })),
      "info minor: 1 of 2 replicas ready, during an update",
    ],
    ["tasks on other nodes count", among(counted(0, 1), task("t", "running")), "warning: 1 of 2 replicas ready"],
    [
      "but not on a silent one",
      among(counted(0, 1), task("t", "running", {}, SILENT)),
      "critical: 0 of 1 replicas ready",
    ],
    [
      "the manager's own are not counted twice",
      among(counted(1, 2), task("t", "running", { hostSourceId: "boss" })),
      "warning: 1 of 2 replicas ready",
    ],
    [
      "nor are any, where the counts are the cluster's",
      among(counted(1, 2, { swarm: { ...MANAGER, scope: "cluster" } }), task("t", "running")),
      "warning: 1 of 2 replicas ready",
    ],
    ...[{ swarm: WORKER }, { mode: undefined }].map((fields) => [
      `counts that were made up from containers are not believed, as with ${Object.keys(fields)}`,
      among(service({ runningTasks: 1, desiredTasks: 5, ...fields }, "warning")),
      "info minor: Pulse does not know how many tasks it should have",
    ]),
    ["made-up counts that are whole pass", among(counted(1, 1, { swarm: WORKER }))],
    ["a finished update passes", updated("completed")],
    ["a paused update", updated("paused", { message: "task failed" }), "warning: Its update is paused (task failed)"],
    ["a rollback", updated("rollback_started", { message: "why" }), "warning: Its update is being rolled back (why)"],
    [
      "a paused rollback",
      updated("rollback_paused", { message: "why" }),
      "warning: The rollback of its update is paused (why)",
    ],
    [
      "a failed rollback",
      updated("rollback_failed", { message: "why" }),
      "critical: The rollback of its update failed (why)",
    ],
    [
      "a fresh rollback",
      updated("rollback_completed", { completedAt: ago(24 * HOUR - MINUTE) }),
      `warning: ${ROLLED_BACK}`,
    ],
    ["an old one", updated("rollback_completed", { completedAt: ago(24 * HOUR) }), `info minor: ${ROLLED_BACK}`],
    ["a new state of an update", updated("musing"), isNew("update's state", "musing")],

    ["a worker's alert that counts old tasks is minor", withAlert([old(1), onWorker("new", "running")]), REFUTED],
    [
      "so it is where the service has moved",
      withAlert([old(1), task("t", "running", { hostSourceId: "other" })]),
      REFUTED,
    ],
    ["so it is for a job that is done", withAlert([old(0)]), REFUTED],
    [
      "it stands if the service failed, and runs nowhere",
      withAlert([old(1), onWorker("older", "exited")]),
      "critical: Short",
    ],
    ["it stands if nothing says how the tasks ended", withAlert([task("t", "exited")]), "critical: Short"],
    ["it stands if a task is paused", withAlert([old(0), onWorker("p", "paused")]), "critical: Short"],
    [
      "it stands if the old tasks are on another node",
      withAlert([task("t", "running"), task("u", "exited", { hostSourceId: "other" })]),
      "critical: Short",
    ],
    ["one that has ended is left as it was", withAlert([old(0)], { state: "resolved" }), "critical: Short"],
  ],

  "swarm.task": [
    ...["Running", "complete", "shutdown", "remove", undefined].map((state) => [
      `${state} passes`,
      among(task("t", state)),
    ]),
    ...["created", "exited", "restarting", "paused", "removing", "dead"].map((state) => [
      `${state} is left to its container`,
      among(task("t", state)),
    ]),
    ...["new", "allocated", "pending", "assigned", "accepted", "preparing", "ready", "starting"].map((state) => [
      `${state} is minor`,
      among(task("t", state)),
      `info minor: The task's state is ${state}`,
    ]),
    ...["failed", "rejected", "orphaned"].map((state) => [
      state,
      among(task("t", state)),
      `warning: The task's state is ${state}`,
    ]),
    ["no place", among(task("t", "pending", { error: "no node" })), "warning: The task's state is pending (no node)"],
    ...["failed", "pending"].map((state) => [
      `${state}, and no longer wanted`,
      among(task("t", state, { desiredState: "shutdown", error: "exit 1" })),
      `info minor: The task's state is ${state} (exit 1)`,
    ]),
    ["a new state", among(task("t", "odd")), isNew("state", "odd")],
  ],

  "swarm.node": [
    ...["Ready", "active", undefined].map((state) => [`${state} passes`, node(state, { availability: "drain" })]),
    ["down", node("down", { message: "heartbeat failure" }), "critical: The swarm node is down (heartbeat failure)"],
    ["disconnected", node("disconnected"), "critical: The swarm node is disconnected"],
    [
      "drained first",
      node("down", { availability: "Drain" }),
      "info minor: The swarm node is down, after it was drained",
    ],
    [
      "a drained manager still counts",
      node("down", { availability: "drain", managerReachability: "Unreachable" }),
      "critical: The swarm manager is down and unreachable",
    ],
    [
      "a manager that cannot be reached",
      node("ready", { managerReachability: "unreachable" }),
      "critical: The swarm manager is unreachable, which endangers the quorum",
    ],
    ["a state in doubt", node("unknown"), isNew("state", "unknown")],
  ],
};
