import type { Inventory } from "../../model/inventory.ts";
import { pbsJobsOf } from "../../model/pbs-jobs.ts";
import type { Resource } from "../../model/resource.ts";
import { type RowSymptom, riskSymptoms, type Surroundings } from "./row-symptom.ts";
import { type States, stateSymptoms, unknownState } from "./states.ts";

const DATASTORE_STATES: States = {
  fine: ["available", "online", "ok", "running"],
  warning: ["degraded", "warn", "warning", "read_only"],
  critical: ["offline", "unavailable", "error", "failed"],
};

export function pbsSymptoms(resource: Resource, { inventory }: Surroundings): RowSymptom[] {
  if (isDatastore(resource)) return symptomsFromServer(resource, inventory);
  if (!resource.row.pbs) return [];
  return [...serverSymptoms(resource, inventory), ...jobSymptoms(resource)];
}

export function isDatastore({ row }: Resource): boolean {
  return row.storage?.type === "pbs-datastore";
}

export function datastoresOf(server: Resource, inventory: Inventory): Resource[] {
  return inventory.all.filter((each) => isDatastore(each) && each.links.parentId === server.id);
}

/** Each datastore is normally a resource of its own, and has these risks too. */
function serverSymptoms(server: Resource, inventory: Inventory): RowSymptom[] {
  const { storageRisk, datastores = [] } = server.row.pbs ?? {};
  const risks = riskSymptoms(storageRisk, () => "risk");
  const symptoms = risks.length > 0 ? risks : datastores.flatMap(datastoreSymptoms);
  const echo = symptoms.length > 0 && datastoresOf(server, inventory).length > 0;
  return symptoms.map((symptom) => ({ ...symptom, echo }));
}

/** A datastore's own row lacks PBS's word for its state. That matters where Pulse has made no risk of the word. */
function symptomsFromServer({ name, row, links }: Resource, inventory: Inventory): RowSymptom[] {
  const datastore = inventory.get(links.parentId)?.row.pbs?.datastores.find((each) => each.name === name);
  return datastore && !row.storage?.risk ? datastoreSymptoms(datastore) : [];
}

type Datastore = NonNullable<Resource["row"]["pbs"]>["datastores"][number];

function datastoreSymptoms({ name, status, error }: Datastore): RowSymptom[] {
  const subject = `PBS datastore ${name}`;
  const symptoms = stateSymptoms("risk", subject, status, DATASTORE_STATES);
  if (error) symptoms.push({ kind: "risk", severity: "warning", message: `${subject} reports ${error}` });
  return symptoms;
}

function jobSymptoms({ row, name: host }: Resource): RowSymptom[] {
  return pbsJobsOf(row).flatMap(({ name, result, state, lastRun }): RowSymptom[] => {
    if (!result) return [];
    if (result === "unexplained") return [{ ...unknownState("pbs-job", `The ${name}`, state), part: name }];
    // A token that may not list jobs is a choice of the user's, and says nothing about the jobs.
    if (result === "unread") {
      const message = `Pulse cannot read the ${name}: ${state}`;
      return [{ kind: "pbs-job", part: name, severity: "unknown", message, minor: true }];
    }
    const severity = result === "failed" ? "critical" : "warning";
    const backup = { problem: result, kind: "job", host, at: lastRun ?? null } as const;
    return [{ kind: "pbs-job", part: name, severity, message: `The ${name}: ${state}`, backup }];
  });
}
