import type { Inventory } from "../resources/inventory.ts";
import type { Finding } from "./findings.ts";
import type { Symptom } from "./symptom.ts";

export function findingSymptoms(findings: Finding[], inventory: Inventory): Symptom[] {
  return findings.map((finding) => {
    const { id, subject, severity, title, since } = finding;
    const cause = `finding ${id ?? subject.id}`;
    const resource = inventory.ownerOf(subject);
    return { kind: "finding", cause, severity, message: title, resource, subject, since, finding };
  });
}
