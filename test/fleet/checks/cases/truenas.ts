import { only } from "../../../support/checks.ts";

const service = (state, enabled = true) =>
  only("agent", { truenas: { services: [{ service: "nfs", enabled, state }] } });
const app = (state, ...states) =>
  only("app-container", {
    truenas: { app: { state, containers: states.map((each) => ({ serviceName: "db", state: each })) } },
  });
const dataset = (state, type = "zfs-dataset") => only("storage", { storage: { type }, tags: [`state:${state}`] });

export default {
  "truenas.service": [
    ["a running service passes", service("RUNNING")],
    ["a stopped one that is not enabled passes", service("STOPPED", false)],
    ["an enabled one is a warning", service("STOPPED"), `warning: The enabled service nfs is in the state "STOPPED"`],
    [
      "a new state is unknown",
      service("ODD"),
      `unknown: The enabled service nfs is in the state "ODD", which pulse-mcp does not know`,
    ],
  ],

  "truenas.app": [
    [
      "an app whose set-up containers have exited passes",
      app("RUNNING", "running", "starting", "created", "exited", "stopped"),
    ],
    ...["STOPPED", "DEPLOYING", "STOPPING"].map((state) => [
      `${state} is minor`,
      app(state),
      `info minor: The app is in the state "${state}"`,
    ]),
    [
      "a crash is critical, and names the container",
      app("CRASHED", "crashed"),
      `critical: The app is in the state "CRASHED"`,
      `critical: Its container db is in the state "crashed"`,
    ],
    [
      "a container that restarts is a warning",
      app("RUNNING", "restarting"),
      `warning: Its container db is in the state "restarting"`,
    ],
  ],

  "truenas.dataset": [
    ["a mounted dataset passes", dataset("mounted")],
    ["a replica, which is read-only, passes", dataset("replication-readonly")],
    ["another store's tag means nothing", dataset("locked", "dir")],
    ["another read-only dataset is minor", dataset("readonly"), "info minor: The dataset is read-only"],
    ...["locked", "unmounted"].map((state) => [
      `${state} is a warning`,
      dataset(state),
      `warning: The dataset is ${state}`,
    ]),
  ],
};
