// Which problems the user has accepted. Whatever an entry does not plainly cover stays in the verdict.
import { messageOf } from "../../base/failure.ts";
import { groupBy } from "../../base/lists.ts";
import { checkById } from "../checks/catalogue.ts";
import { type Acceptance, type AcceptedFault, endOf, readAcceptances, WHOLE_FLEET } from "../kept/accepted-file.ts";
import { isGroup } from "../model/groups.ts";
import type { Inventory } from "../model/inventory.ts";
import type { Resource } from "../model/resource.ts";
import { toModel } from "../present/redact.ts";
import type { Survey } from "../read/survey.ts";
import { groupsNamed } from "../resolve/group-names.ts";
import { type Fault, faultsOf, isWorse } from "./faults.ts";
import type { Problem } from "./problem.ts";

export interface Acceptances {
  entries: Acceptance[];
  /** Why nothing is accepted, if the file cannot be used. */
  mistake?: string | undefined;
}

/** The file is read for each answer, so that an edit counts at once in every running server. */
export function readAccepted({ options: { files } }: Survey): Acceptances {
  try {
    return { entries: readAcceptances(files.accepted) };
  } catch (error) {
    const words = `${messageOf(error)} Until that is mended, nothing is accepted.`;
    const mistake = toModel(`${words} pulse-mcp accept names the file.`, `${words} It is ${files.accepted.name}`);
    return { entries: [], mistake };
  }
}

export function honourAcceptances(all: Problem[], entries: Acceptance[], inventory: Inventory, now: number): Problem[] {
  if (entries.length === 0) return all;
  const entriesFor = entryFinder(entries, inventory);
  const inForce = (fault: Fault): Acceptance[] => entriesFor(fault).filter((entry) => now < endOf(entry));
  return all.map((problem) => {
    const faults = faultsOf(problem);
    const [first] = faults;
    if (entriesFor(first).length === 0) return problem;
    const ofProblem = inForce(first);
    if (ofProblem.length === 0) return { ...problem, cameBack: "ended" };

    const allowances = (fault: Fault): AcceptedFault[] => [
      ...inForce(fault),
      ...ofProblem.flatMap((entry) => entry.with ?? []).filter(({ problem }) => problem === fault.handle),
      // Whoever accepts that hosts are down also accepts that their guests are, whichever those will be.
      ...(fault.symptoms.every(({ follows }) => follows) ? ofProblem.filter(({ check }) => check) : []),
    ];
    const uncovered = faults.filter((fault) => !allowances(fault).some((allowed) => isWithinLevel(fault, allowed)));
    if (uncovered.length > 0)
      return { ...problem, cameBack: uncovered.some((fault) => allowances(fault).length > 0) ? "worse" : "new_fault" };
    const acceptance = ofProblem.find((entry) => isWithinLevel(first, entry)) ?? ofProblem[0];
    return { ...problem, state: "accepted", acceptance };
  });
}

/** An entry that someone has written without a level allows the least. */
function isWithinLevel(fault: Fault, { severity = "warning", errors }: AcceptedFault): boolean {
  const lacksSeal = typeof fault.errors === "string" && typeof errors !== "string";
  return !isWorse(fault, { severity, errors }) && !(lacksSeal && fault.symptoms.some((symptom) => symptom.errors));
}

/** Makes the function that gives the entries which name a fault, whether or not they have ended. */
export function entryFinder(entries: Acceptance[], inventory: Inventory): (fault: Fault) => Acceptance[] {
  const byHandle = groupBy(entries, ({ problem }) => problem);
  const ofChecks = entries.flatMap((entry) => {
    const { check, resource = "" } = entry;
    return check ? [{ entry, check, reaches: reachOf(check, resource, inventory) }] : [];
  });
  return ({ handle, symptoms }) => [
    ...(byHandle.get(handle) ?? []),
    ...ofChecks
      .filter(({ check }) => symptoms.every((symptom) => [symptom.check, symptom.topic.check].includes(check)))
      .filter(({ reaches }) =>
        symptoms.every(({ resource, topic }) => reaches(resource) || reaches(topic.workload?.lead)),
      )
      .map(({ entry }) => entry),
  ];
}

/** Accepting a host's own high CPU must not cover its guests'. A check that is not about hosts can only mean them. */
function reachOf(check: string, given: string, inventory: Inventory): (resource: Resource | undefined) => boolean {
  if (given.toLowerCase() === WHOLE_FLEET) return () => true;
  const whole = resourceOrGroup(given, inventory);
  if (!whole) return () => false;
  const isOnlyItself = !isGroup(whole) && checkById(check).on?.(whole);
  return (resource) =>
    resource !== undefined && (isOnlyItself ? resource.id === whole.id : inventory.isWithin(resource, whole));
}

/** A name that several have means none of them. */
export function resourceOrGroup(given: string, inventory: Inventory): Resource | undefined {
  const byId = inventory.get(given);
  if (byId) return byId;
  const [named, ...namesakes] = [...inventory.named(given), ...groupsNamed(given, inventory)];
  return namesakes.length === 0 ? named : undefined;
}
