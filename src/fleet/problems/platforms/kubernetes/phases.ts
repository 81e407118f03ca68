// Namespaces, volumes and claims, of which Pulse gives little more than a phase.
import { eventsAbout } from "../../../model/kubernetes-links.ts";
import { clusterKeyOf } from "../../../model/kubernetes-objects.ts";
import type { Resource } from "../../../model/resource.ts";
import type { RowSymptom, Surroundings } from "../row-symptom.ts";
import { minorSymptom } from "../states.ts";
import { critical, unexplained, warning } from "../workload-symptom.ts";
import { isNew } from "./pods.ts";

export function namespaceSymptoms({ row }: Resource): RowSymptom[] {
  const { phase } = row.kubernetes ?? {};
  if (phase === "Active") return [];
  if (phase !== "Terminating") return [unexplained("status", "phase", phase)];
  return [warning("status", "The namespace is Terminating. If it stays so, something in it cannot be deleted")];
}

export function volumeSymptoms(volume: Resource, { now }: Surroundings): RowSymptom[] {
  const { phase } = volume.row.kubernetes ?? {};
  switch (phase) {
    case "Bound":
    case "Available":
      return [];
    case "Released":
      return [minorSymptom("volume", "The volume is Released: its claim was deleted, and its data is kept")];
    case "Pending":
      return [(isNew(volume, now) ? minorSymptom : warning)("volume", "The volume is Pending, and cannot be used yet")];
    case "Failed":
      return [warning("volume", "The volume is Failed: Kubernetes could not reclaim it")];
    default:
      return [unexplained("volume", "phase", phase)];
  }
}

export function claimSymptoms(claim: Resource, surroundings: Surroundings): RowSymptom[] {
  const { phase } = claim.row.kubernetes ?? {};
  switch (phase) {
    case "Bound":
      return [];
    case "Lost":
      return [critical("volume", "The claim is Lost: the volume that held its data is gone")];
    case "Pending": {
      if (waitsForAPod(claim, surroundings))
        return [minorSymptom("volume", "The claim is Pending until a pod uses it")];
      const symptom = isNew(claim, surroundings.now) ? minorSymptom : warning;
      return [symptom("volume", "The claim is Pending: no volume has been bound to it")];
    }
    default:
      return [unexplained("volume", "phase", phase)];
  }
}

/** Some storage classes make a volume only once a pod needs it. If they then cannot, there is a Warning event. */
function waitsForAPod(claim: Resource, { inventory }: Surroundings): boolean {
  const storageClass = inventory
    .named(claim.row.kubernetes?.storageClass)
    .find((each) => each.type === "k8s-storage-class" && clusterKeyOf(each) === clusterKeyOf(claim));
  if (storageClass?.row.kubernetes?.volumeBindingMode !== "WaitForFirstConsumer") return false;
  return !eventsAbout(claim, inventory).some(({ row }) => row.kubernetes?.eventType === "Warning");
}
