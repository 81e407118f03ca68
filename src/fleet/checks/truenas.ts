// TrueNAS's VMs are in guests.ts, and its pools, disks and shares in storage.ts.
import { type Check, defineCheck } from "./check.ts";
import { byState, minor, warning } from "./rule.ts";

const service = defineCheck({
  id: "truenas.service",
  title: "An enabled TrueNAS service is not running",
  evidence:
    "`truenas/client.go` lists the services, and gives an empty list if it may not. `enabled` means that one starts on boot.",
  kind: "service",
  effects: ["failing"],
  besideStatus: true,
  next: "Start it under System, Services in TrueNAS, or switch off its start on boot",
  rules: {
    state: byState("The enabled service {service}", { fine: ["running"], warning: ["stopped", "crashed", "failed"] }),
  },
  on: ({ row }) => row.truenas !== undefined,
  find: ({ row }, { found }) =>
    row.truenas?.services.map(({ enabled, service, state }) => enabled && found.state({ service, state })),
});

const app = defineCheck({
  id: "truenas.app",
  title: "A TrueNAS app has stopped or crashed",
  evidence:
    "`truenas/provider.go` passes on TrueNAS's states. It also makes an incident of an app that someone has stopped.",
  kind: "stopped",
  effects: ["down"],
  findings: ["reliability"],
  next: "Read the app's logs under Apps in TrueNAS",
  rules: {
    app: byState("The app", { fine: ["running"], meant: ["stopped", "deploying", "stopping"], critical: ["crashed"] }),
    // An app's set-up containers exit when they are done.
    container: byState("Its container {name}", {
      fine: ["running", "starting", "created", "exited", "stopped"],
      warning: ["restarting"],
      critical: ["crashed"],
    }),
  },
  on: ({ row }) => row.truenas?.app !== undefined,
  find: ({ row: { truenas } }, { found }) => [
    found.app({ state: truenas?.app?.state }),
    truenas?.app?.containers.map(({ serviceName, state }) => found.container({ name: serviceName, state })),
  ],
});

const dataset = defineCheck({
  id: "truenas.dataset",
  title: "A dataset is locked or not mounted",
  evidence: "`truenas/provider.go` writes a dataset's state into a tag. TrueNAS seldom says whether one is mounted.",
  kind: "zfs",
  effects: ["failing"],
  affects: "unusable with it",
  next: "Unlock or mount it under Datasets in TrueNAS",
  rules: { readOnly: minor("The dataset is read-only"), unusable: warning("The dataset is {state}") },
  on: ({ row }) => row.storage?.type === "zfs-dataset",
  find({ row: { tags } }, { found }) {
    // Only a tag has the state of a dataset.
    if (tags.includes("state:readonly")) return found.readOnly();
    const state = ["locked", "unmounted"].find((each) => tags.includes(`state:${each}`));
    return state !== undefined && found.unusable({ state });
  },
});

export const TRUENAS_CHECKS: Check[] = [service, app, dataset];
