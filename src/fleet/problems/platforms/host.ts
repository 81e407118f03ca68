import type { Resource } from "../../resources/resource.ts";
import { isHost } from "../../resources/types.ts";
import { type RowSymptom, riskSymptoms } from "./row-symptom.ts";

/** What any machine can have wrong: its arrays, and Pulse's connection to it. */
export function hostSymptoms(resource: Resource): RowSymptom[] {
  return [...arraySymptoms(resource), ...(isHost(resource) ? connectionSymptoms(resource) : [])];
}

function arraySymptoms({ row: { agent, truenas } }: Resource): RowSymptom[] {
  const risks = riskSymptoms(agent?.storageRisk, (code) => (code.startsWith("raid") ? "raid" : "risk"));
  // TrueNAS's pools and disks are resources of their own, and have these risks too.
  const ofRisks = risks.map((risk) => ({ ...risk, echo: truenas !== undefined }));
  if (risks.some(({ kind }) => kind === "raid")) return ofRisks;
  const ofArrays = (agent?.raid ?? [])
    .filter(({ failedDevices }) => failedDevices)
    .map(({ device, state = "degraded" }): RowSymptom => {
      return { kind: "raid", severity: "critical", message: `RAID array ${device} is ${state}` };
    });
  return [...ofRisks, ...ofArrays];
}

/** Whatever runs on a silent host is stale too, so only the host gets a symptom for it. */
function connectionSymptoms({ row: { pbs, pmg, proxmox }, status, staleSince }: Resource): RowSymptom[] {
  if (status === "offline") return [{ kind: "availability", severity: "critical", message: "It is offline" }];
  const connection = (pbs ?? pmg ?? proxmox)?.connectionHealth ?? "healthy";
  const messages = [
    ...(/degraded|error|unhealthy|offline/.test(connection)
      ? [`Pulse's connection to it is in the state "${connection}"`]
      : []),
    ...(staleSince ? ["One of its sources has stopped reporting"] : []),
  ];
  return messages.map((message) => ({ kind: "availability", severity: "warning", message }));
}
