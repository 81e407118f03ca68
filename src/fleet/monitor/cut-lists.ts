// Pulse's Kubernetes agent stops listing pods at a limit, and does not say so. The pods that it leaves out are those
// whose namespace and name sort last, whether or not they are well.
import { groupBy } from "../../base/lists.ts";
import type { Inventory } from "../resources/inventory.ts";
import { clusterKeyOf } from "../resources/kubernetes-objects.ts";
import type { Resource } from "../resources/resource.ts";
import type { Survey } from "../survey.ts";

/** The agent's default. A cluster with more pods than this shows that its limit was raised. */
const MAX_PODS_OF_AGENT = 200;

/** `resources` are those that the question is about. */
export function noteCutLists(survey: Survey, inventory: Inventory, resources: Resource[]): void {
  const mayHavePods = resources.filter(({ type, row }) => row.kubernetes && type !== "pod");
  const clustersInScope = new Set(mayHavePods.map(clusterKeyOf));
  if (clustersInScope.size === 0) return;
  const allPods = inventory.all.filter(({ type }) => type === "pod");
  for (const [cluster, pods] of groupBy(allPods, clusterKeyOf)) {
    if (pods.length !== MAX_PODS_OF_AGENT || !clustersInScope.has(cluster)) continue;
    const name = pods[0]?.row.kubernetes?.clusterName ?? "a Kubernetes cluster";
    survey.note(
      `any further pods of ${name}`,
      `Pulse lists just ${MAX_PODS_OF_AGENT}, which is where its agent stops. Raise the agent's --kube-max-pods.`,
    );
  }
}
