import { endpointsOf, serviceOfSlice, workloadsBehind } from "../../../model/kubernetes-links.ts";
import { replicasOf } from "../../../model/replicas.ts";
import type { Resource } from "../../../model/resource.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { warning } from "../workload-symptom.ts";
import { isNew } from "./pods.ts";

/** For a Service and for each of its EndpointSlices, since one slice may be empty while another is not. */
export function endpointSymptoms(resource: Resource, { inventory, now }: Surroundings): RowSymptom[] {
  const endpoints = endpointsOf(resource, inventory);
  if (!endpoints || endpoints.ready > 0) return [];
  const symptom = isNew(resource, now) ? minorSymptom : warning;
  if (endpoints.total > 0)
    return [symptom("endpoints", `The Service has no ready endpoint: 0 of ${endpoints.total} are ready`)];

  const service = resource.type === "k8s-service" ? resource : serviceOfSlice(resource, inventory);
  // Without a selector, a Service's endpoints are not Kubernetes' to fill.
  if (!service || Object.keys(service.row.kubernetes?.selector ?? {}).length === 0) return [];
  const workloads = workloadsBehind(service, inventory);
  const isScaledToZero = workloads.length > 0 && workloads.every(({ row }) => replicasOf(row)?.wanted === 0);
  return isScaledToZero ? [] : [symptom("endpoints", "The Service has no endpoint: no running pod fits its selector")];
}

/** Some ingress controllers work without ever publishing an address. */
export function ingressSymptoms({ row }: Resource): RowSymptom[] {
  const hasAddress = (row.kubernetes?.addresses ?? []).length > 0;
  return hasAddress ? [] : [minorSymptom("endpoints", "No controller has given the Ingress an address")];
}
