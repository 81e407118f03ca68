import * as z from "zod";
import { list, number, part, text, time } from "../lenient.ts";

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
  memorySizeMib: number,
  connectionName: text,
  cpuCount: number,
  datastoreNames: list(text),
  snapshotTree,
});
