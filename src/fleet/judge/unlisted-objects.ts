// What Pulse's Kubernetes agent leaves out of its lists without saying so.
import { countBy, groupBy } from "../../base/lists.ts";
import type { Inventory } from "../model/inventory.ts";
import { clusterKeyOf } from "../model/kubernetes-objects.ts";
import type { Resource } from "../model/resource.ts";
import type { Survey } from "../read/survey.ts";

/** The agent's default. A cluster with more pods than this shows that its limit was raised. */
const MAX_PODS = 200;
const MAX_EVENTS = 200;
const MAX_OF_OTHER_TYPES = 1000;
/** The types that have a check, and whose lists end at that limit. */
const LIMITED_TYPES = {
  "k8s-replicaset": "ReplicaSets",
  "k8s-statefulset": "StatefulSets",
  "k8s-job": "Jobs",
  "k8s-cronjob": "CronJobs",
  "k8s-service": "Services",
  "k8s-endpoint-slice": "EndpointSlices",
  "k8s-persistent-volume": "volumes",
  "k8s-persistent-volume-claim": "claims",
};

/** `resources` are those that the question is about. */
export function noteUnlistedObjects(survey: Survey, inventory: Inventory, resources: Resource[]): void {
  const inScope = new Set(resources.filter(({ type, row }) => row.kubernetes && type !== "pod").map(clusterKeyOf));
  if (inScope.size === 0) return;
  const objects = inventory.all.filter((each) => each.row.kubernetes && inScope.has(clusterKeyOf(each)));
  for (const ofCluster of groupBy(objects, clusterKeyOf).values()) noteCluster(survey, ofCluster, inventory.whole);
}

function noteCluster(survey: Survey, resources: Resource[], isWhole: boolean): void {
  const name = resources[0]?.row.kubernetes?.clusterName ?? "a Kubernetes cluster";
  const counts: Record<string, number | undefined> = countBy(resources, ({ type }) => type);
  const noteCut = (noun: string, why: string): void =>
    survey.note({ source: "resources", code: "missing", resources, what: `any further ${noun} of ${name}`, why });
  const stopsAt = (limit: number): string => `Pulse lists just ${limit}, which is where its agent stops.`;

  // What is left out is what sorts last, whether or not it is well.
  if (counts.pod === MAX_PODS) noteCut("pods", `${stopsAt(MAX_PODS)} Raise the agent's --kube-max-pods.`);
  for (const [type, noun] of Object.entries(LIMITED_TYPES))
    if (counts[type] === MAX_OF_OTHER_TYPES) noteCut(noun, stopsAt(MAX_OF_OTHER_TYPES));
  const about = { source: "readings", resources } as const;
  // Any busy cluster has more events than this, and they only add to what the other rows say.
  if (counts["k8s-event"] === MAX_EVENTS)
    survey.noteNotCovered(
      `Kubernetes events beyond the first ${MAX_EVENTS}, which is where Pulse's agent stops.`,
      about,
    );
  // Every cluster has namespaces and Services. The agent goes on without a list that it may not read.
  if (isWhole && !counts["k8s-namespace"] && !counts["k8s-service"])
    survey.noteNotCovered(
      "Kubernetes Jobs, Services, claims and events, where Pulse's agent lists only nodes, pods and Deployments: check its role.",
      about,
    );
}
