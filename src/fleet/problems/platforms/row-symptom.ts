import type { ResourceRow } from "../../../pulse/monitoring/resources.ts";
import type { Kind, Symptom } from "../../checks/symptom.ts";
import type { AlertSettings } from "../../model/alert-settings.ts";
import type { Inventory } from "../../model/inventory.ts";
import type { Resource } from "../../model/resource.ts";
import { severityOf } from "../../model/severity.ts";

/** A symptom as a platform's rules give it, before it is tied to its resource. */
export interface RowSymptom extends Omit<Symptom, "cause" | "resource"> {
  /** Tells apart several problems of one kind on one resource, such as a PBS's jobs. */
  part?: string | undefined;
  /** For a symptom that belongs to the problem of another resource, or of an alert. */
  cause?: string | undefined;
}

/** What a rule may need beside the resource itself. The inventory may hold only a part of the fleet. */
export interface Surroundings {
  inventory: Inventory;
  now: number;
  settings?: AlertSettings | undefined;
}

/** A platform's rules. They are asked about every resource, and give nothing for one of another platform. */
export type Rules = (resource: Resource, surroundings: Surroundings) => RowSymptom[];

/** Kinds of alert that tell of the same thing as a kind of symptom in the resource's row. */
export type SameAs = [alertKinds: RegExp, rowKind: Kind];

export const NO_REASON = "Pulse gives no reason";

type Risk = NonNullable<ResourceRow["physicalDisk"]>["risk"];

/** The reasons that Pulse itself gives for a risk. Its lowest level asks for nothing but watching. */
export function riskSymptoms(risk: Risk, kindOf: (code: string) => Kind): RowSymptom[] {
  const { level = "healthy", reasons = [] } = risk ?? {};
  if (reasons.length === 0 && level !== "healthy") {
    const message = `Pulse rates its risk as ${level}, and gives no reason`;
    return [{ kind: kindOf(""), severity: severityOf(level), message, minor: level === "monitor" }];
  }
  return reasons.map(({ code = "", severity = "warning", summary = NO_REASON }) => ({
    kind: kindOf(code),
    severity: severityOf(severity),
    message: summary,
    minor: severity === "monitor",
  }));
}
