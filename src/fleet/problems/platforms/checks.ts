// Availability checks, and the certificates that they see.
import { distinct } from "../../../base/lists.ts";
import { DAY } from "../../../base/time.ts";
import type { Inventory } from "../../model/inventory.ts";
import { type Check, checksOf } from "../../model/probes.ts";
import type { Resource } from "../../model/resource.ts";
import { span } from "../../present/figures.ts";
import type { RowSymptom, Surroundings } from "./row-symptom.ts";
import { minorSymptom, type States, stateSymptoms } from "./states.ts";

/** Pulse's own default, for a check that does not state one. */
const WARNING_DAYS = 30;
/** Pulse accepts a self-signed certificate. */
const TRUST_STATES: States = { fine: ["trusted", "self-signed"], critical: ["untrusted", "expired", "not-yet-valid"] };

export function checkSymptoms(resource: Resource, { inventory, now }: Surroundings): RowSymptom[] {
  const isEndpoint = resource.type === "network-endpoint";
  const codes = resource.row.incidents.map(({ code }) => code ?? "");
  const hasCertificateIncident = codes.some((code) => code.startsWith("certificate_"));
  const hasOtherIncident = codes.some((code) => !code.startsWith("certificate_"));
  return checksOf(resource.row)
    .filter((check) => isEndpoint || !hasEndpoint(check, inventory))
    .flatMap((check) => {
      const subject = isEndpoint ? "The check" : `Its check ${check.name ?? check.targetId}`;
      if (check.enabled === false) return isEndpoint ? [minorSymptom("status", "The check is switched off")] : [];
      return [
        ...(isEndpoint && hasOtherIncident ? [] : probeSymptoms(subject, check)),
        ...(hasCertificateIncident ? [] : certificateSymptoms(check, now)),
      ];
    });
}

/** A check that is attached to a resource is judged once, on its own row. */
function hasEndpoint({ name, targetId }: Check, inventory: Inventory): boolean {
  return inventory
    .named(name)
    .some(({ type, row }) => type === "network-endpoint" && row.availability?.targetId === targetId);
}

/** The kind is that of Pulse's own incident for a failing check, so that its alert joins this problem. */
function probeSymptoms(subject: string, check: Check): RowSymptom[] {
  const { available, probeOutcome, lastChecked, lastError, consecutiveFailures = 0, failureThreshold = 1 } = check;
  if (available !== false) return [];
  const withError = (message: string): string => distinct([message, lastError]).join(": ");
  // Many UDP services never answer. Pulse gives an error unless the user has allowed for that.
  if (probeOutcome === "indeterminate" && check.protocol === "udp" && !lastError)
    return [minorSymptom("incident", `${subject} gets no answer, so its port is open or filtered`)];
  if (probeOutcome === "indeterminate")
    return [{ kind: "incident", severity: "unknown", message: withError(`${subject} has no result`) }];
  if (!lastChecked && !lastError && consecutiveFailures === 0)
    return [{ kind: "incident", severity: "unknown", message: `${subject} has not run yet`, minor: true }];
  if (consecutiveFailures > 0 && consecutiveFailures < failureThreshold) {
    const message = withError(
      `${subject} has failed ${consecutiveFailures} of the ${failureThreshold} times that count`,
    );
    return [{ kind: "incident", severity: "warning", message, minor: true }];
  }
  const severity = consecutiveFailures >= failureThreshold ? "critical" : "warning";
  return [{ kind: "incident", severity, message: withError(`${subject} fails`), since: check.lastSuccess }];
}

/** Pulse drops its incident while a check cannot connect, but the certificate that it last saw still runs out. */
function certificateSymptoms(check: Check, now: number): RowSymptom[] {
  const { certificate, certificateMonitoring, certificateExpiryWarningDays = WARNING_DAYS } = check;
  // Pulse keeps the certificate when the user has switched its monitoring off, and then omits that flag.
  const isSwitchedOff = !certificateMonitoring && check.certificateExpiryWarningDays !== undefined;
  if (!certificate || certificateMonitoring === false) return [];
  const { notAfter = Infinity, trustStatus, trustError } = certificate;
  const left = notAfter - now;
  const symptoms = stateSymptoms("certificate", "Its certificate", trustStatus, TRUST_STATES).map((symptom) => {
    return { ...symptom, message: distinct([symptom.message, trustError]).join(": ") };
  });
  if (left <= 0)
    symptoms.unshift({
      kind: "certificate",
      severity: "critical",
      message: `Its certificate expired ${span(-left)} ago`,
    });
  else if (left <= certificateExpiryWarningDays * DAY)
    symptoms.push({ kind: "certificate", severity: "warning", message: `Its certificate expires in ${span(left)}` });
  return isSwitchedOff ? symptoms.map(({ message }) => minorSymptom("certificate", message)) : symptoms;
}
