import { DAY, HOUR, MINUTE } from "../../../../src/base/time.ts";
import { ago, alertOn, LOCAL_ONLY, row } from "../../../support/checks.ts";
import { among, container, engine, onWorker, SILENT, service, WORKER } from "../../../support/container-rows.ts";

const GIB = 1024 ** 3;
const one = (state, fields = {}, rest = {}) => among(container("a", state, fields, rest));
const exited = (exitCode, age, fields = {}) => one("exited", { exitCode, finishedAt: ago(age), ...fields });
const restarted = (restartCount, age) => one("running", { restartCount, startedAt: ago(age) });
const failed = (name, age = MINUTE, fields = {}) =>
  onWorker(name, "exited", { exitCode: 1, finishedAt: ago(age), ...fields });
const oomTask = (age) => among(failed("a", age, { exitCode: 137, oomKilled: true }));
const limited = (total, hostFields = {}) =>
  among(
    engine("dock", {}, { metrics: { memory: { total: 8 * GIB, used: 2 * GIB } }, ...hostFields }),
    container("a", "exited", { oomKilled: true, exitCode: 137 }, { metrics: { memory: { total } } }),
  );
const probed = (healthProbe) => one("running", { health: "unhealthy", healthProbe });

const OOM = "OOMKilled: out of memory.";
const KILLED = "Not running: exited with code 137, so it was killed";
const OLD_TASK = "info minor: Not running: exited with code 1";
const UNHEALTHY = "critical: The container is unhealthy";

export default {
  "container.down": [
    ["one that runs passes", one("running", { exitCode: 1 })],
    ["a row with no state passes", one(undefined)],
    ["a TrueNAS app is not judged here", one("exited", { exitCode: 1 }, { truenas: {} })],
    ["a clean end is minor", exited(0, 90 * DAY), "info minor: Not running: exited"],
    ["so is Ctrl-C", exited(130, MINUTE), "info minor: Not running: exited with code 130"],
    ["so is a stop", exited(143, MINUTE), "info minor: Not running: exited with code 143"],
    ["a crash", exited(1, 30 * DAY - MINUTE), "warning: Not running: exited with code 1"],
    ["a crash that nobody has missed", exited(1, 30 * DAY), "info minor: Not running: exited with code 1, 30d ago"],
    ["a crash at an unknown time", one("exited", { exitCode: 1 }), "warning: Not running: exited with code 1"],
    ["Podman's word for it", one("Stopped", { exitCode: 2 }), "warning: Not running: exited with code 2"],
    ["a fresh kill", exited(137, 24 * HOUR - MINUTE), `warning: ${KILLED}`],
    ["a stop that took too long", exited(137, 24 * HOUR), "info minor: Not running: exited with code 137, 24h ago"],
    ...["created", "configured", "initialized", "removing", "stopping"].map((state) => [
      `${state} is minor`,
      one(state),
      `info minor: Not running: ${state}`,
    ]),
    [
      "a failed start",
      one("created", { exitCode: 128 }),
      "warning: The container could not start, and gave exit code 128",
    ],
    ["paused", one("paused"), "warning: The container is paused, and answers nothing"],
    ["dead", one("dead"), "warning: The container is dead: its engine could not stop or remove it"],
    ["a new state", one("hibernating"), 'unknown: Its state is "hibernating", which is not known to pulse-mcp'],
    ["restarting", one("restarting"), "warning: The container keeps restarting"],
    [
      "a loop counts however long ago it first ended",
      one("restarting", { restartCount: 9, exitCode: 1, finishedAt: ago(90 * DAY) }),
      "warning: The container keeps restarting (9 restarts, exit code 1)",
    ],
    ["between crashes", restarted(5, 2 * MINUTE - 1000), "warning: The container keeps restarting (5 restarts)"],
    ["too few restarts for a loop", restarted(4, 0)],
    ["it has run for a while since", restarted(5, 2 * MINUTE)],
    [
      "the user allows more restarts",
      { ...restarted(9, 0), settings: { enabled: true, dockerDefaults: { restartCount: 10 } } },
    ],
    ["out of memory, days ago", exited(137, 3 * DAY, { oomKilled: true }), `critical: ${OOM} ${KILLED}`],
    [
      "out of memory, months ago",
      exited(137, 60 * DAY, { oomKilled: true }),
      "info minor: Not running: exited with code 137, 60d ago",
    ],
    [
      "out of memory in a loop",
      one("restarting", { oomKilled: true }),
      `critical: ${OOM} The container keeps restarting`,
    ],
    [
      "a killed process, also on a silent host",
      one("running", { oomKilled: true }, SILENT),
      `warning: ${OOM} The container runs, but one of its processes was killed`,
    ],
    [
      "it runs again after a kill",
      one("running", { oomKilled: true, restartCount: 1 }),
      `warning: ${OOM} The container runs now, and has restarted once`,
    ],
    [
      "it runs again after several",
      one("running", { oomKilled: true, restartCount: 9 }),
      `warning: ${OOM} The container runs now, and has restarted 9 times`,
    ],
    ["at its own limit", limited(GIB), `critical: ${OOM} Its limit is 1 GiB, and its host has 6 GiB free. ${KILLED}`],
    ["with no limit of its own", limited(8 * GIB), `critical: ${OOM} ${KILLED}`],
    ["a local-only host's memory is not told", limited(GIB, LOCAL_ONLY), `critical: ${OOM} ${KILLED}`],

    ["a task that was replaced is minor", among(failed("a"), onWorker("b", "running")), OLD_TASK],
    ["so is one whose service has counts", among(failed("a"), service({ desiredTasks: 1 })), OLD_TASK],
    ["so is one that failed long ago", among(failed("a", HOUR)), OLD_TASK],
    ["so is one that ended well", among(failed("a", 0, { exitCode: 0 })), "info minor: Not running: exited"],
    [
      "so is one that an update killed",
      among(failed("a", 0, { exitCode: 137 })),
      "info minor: Not running: exited with code 137",
    ],
    [
      "a task that nothing has replaced",
      among(failed("a", HOUR - MINUTE), service({ swarm: WORKER, desiredTasks: 1 })),
      "warning: It exited with code 1, and no other task of its service is seen to run",
    ],
    [
      "two failed tasks are no loop, whatever else has ended",
      among(
        failed("a"),
        failed("b"),
        failed("c", 0, { exitCode: 137 }),
        onWorker("d", "running", { exitCode: 1, finishedAt: ago(0) }),
      ),
      OLD_TASK,
      OLD_TASK,
      "info minor: Not running: exited with code 137",
    ],
    [
      "three are, though another runs for the moment",
      among(failed("a"), failed("b"), failed("c"), onWorker("d", "running")),
      ...Array(3).fill("warning: It exited with code 1, as 3 tasks of its service just have"),
    ],
    ["a task that has just run out of memory", oomTask(5 * MINUTE), `warning: ${OOM} ${KILLED}`],
    ["one that did so yesterday", oomTask(DAY), "info minor: Not running: exited with code 137"],
    [
      "Pulse's alert about an old task is minor, unless it is about a kill",
      {
        ...among(failed("a", DAY)),
        alerts: ["state", "oom-kill"].map((kind) => alertOn("docker:dock/id-a", `docker-container-${kind}`)),
      },
      OLD_TASK,
      "info minor: docker-container-state (Swarm keeps the containers of old tasks)",
      "warning: docker-container-oom-kill",
    ],
    [
      "its alert about any other container stands",
      { ...exited(0, DAY), alerts: [alertOn("docker:dock/id-a", "docker-container-state")] },
      "info minor: Not running: exited",
      "warning: docker-container-state",
    ],
  ],

  "container.unhealthy": [
    ...["healthy", "starting", "none", undefined].map((health) => [`${health} passes`, one("running", { health })]),
    ["a stopped container's last result passes", one("exited", { health: "unhealthy" })],
    ["unhealthy", one("running", { health: "Unhealthy" }), UNHEALTHY],
    [
      "a new word",
      one("running", { health: "poorly" }),
      'unknown: Its health is "poorly", which is not known to pulse-mcp',
    ],
    ...[
      [
        { reason: "connection_refused", failingStreak: 14 },
        ": its health check's connection is refused (14 failures in a row)",
      ],
      [{ reason: "timeout", exitCode: -1 }, ": its health check times out"],
      [{ reason: "name_not_resolved" }, ": its health check cannot resolve a name"],
      [{ reason: "tls" }, ": its health check has a TLS error"],
      [
        { reason: "command_missing" },
        ": its health check's command is not in the image, so the check itself is broken",
      ],
      [{ reason: "http_status", httpStatus: 503 }, ": its health check gets HTTP 503"],
      [{ reason: "http_status" }, ": its health check gets an HTTP error"],
      [{ reason: "other", exitCode: 2 }, ": its health check exits with code 2"],
      [{ reason: "constructor" }, ""],
    ].map(([probe, words]) => [`the probe ${JSON.stringify(probe)}`, probed(probe), UNHEALTHY + words]),
  ],

  "docker.command": [
    ["a command that went well passes", among(engine("dock", { command: { status: "completed" } }))],
    ["so does a host with no Docker", among(row("agent", "plain"))],
    [
      "a failed one is minor",
      among(engine("dock", { command: { type: "update_container", status: "failed", failureReason: "no space" } })),
      "info minor: Pulse's last command to its Docker agent, update_container, failed (no space)",
    ],
  ],
};
