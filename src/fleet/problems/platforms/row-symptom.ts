import type { ResourceRow } from "../../../pulse/monitoring/resources.ts";
import { severityOf } from "../severity.ts";
import type { Kind, Symptom } from "../symptom.ts";

/** A symptom as a platform's rules give it, before it is tied to its resource. */
export interface RowSymptom extends Omit<Symptom, "cause" | "resource"> {
  /** Tells apart several problems of one kind on one resource, such as a PBS's jobs. */
  part?: string | undefined;
}

export const NO_REASON = "Pulse gives no reason";

type Risk = NonNullable<ResourceRow["physicalDisk"]>["risk"];

/** The reasons that Pulse itself gives for a risk. Its lowest level asks for nothing but watching. */
export function riskSymptoms(risk: Risk, kindOf: (code: string) => Kind): RowSymptom[] {
  return (risk?.reasons ?? []).map(({ code = "", severity = "warning", summary = NO_REASON }) => ({
    kind: kindOf(code),
    severity: severityOf(severity),
    message: summary,
    minor: severity === "monitor",
  }));
}
