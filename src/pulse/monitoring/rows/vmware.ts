import * as z from "zod";
import { flag, list, number, part, text, time } from "../lenient.ts";

interface SnapshotTree {
  name?: string | undefined;
  createdAt?: number | undefined;
  children: SnapshotTree[];
}
const snapshotTree: z.ZodType<SnapshotTree[]> = list(
  part({ name: text, createdAt: time, children: z.lazy(() => snapshotTree) }),
);

export const vmware = part({
  managedObjectId: text,
  clusterId: text,
  clusterName: text,
  datastoreIds: list(text),
  connectionName: text,
  connectionState: text,
  powerState: text,
  overallStatus: text,
  activeAlarmCount: number,
  activeAlarmSummary: text,
  memorySizeMib: number,
  cpuCount: number,
  datastoreNames: list(text),
  datastoreAccessible: flag,
  maintenanceMode: text,
  networkAdapters: list(part({ label: text, state: text, startConnected: flag })),
  tools: part({ runState: text, errorMessage: text, guestRebootRequested: flag }),
  hardware: part({ upgradeStatus: text, upgradeErrorMessage: text }),
  snapshotTree,
});
