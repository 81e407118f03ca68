import type { Symptom } from "../checks/symptom.ts";
import type { Finding } from "../model/alert.ts";
import type { Inventory } from "../model/inventory.ts";

export function findingSymptoms(findings: Finding[], inventory: Inventory): Symptom[] {
  return findings.map((finding) => {
    const { id, subject, severity, title, since } = finding;
    const cause = `finding ${id ?? subject.id}`;
    const resource = inventory.ownerOf(subject);
    return { kind: "finding", cause, severity, message: title, resource, subject, since, finding };
  });
}
