// Pulse's availability checks, here called probes, and the certificates that they see.
import { DAY } from "../../base/time.ts";
import type { Inventory } from "../model/inventory.ts";
import { checksOf, type Probe } from "../model/probes.ts";
import type { Resource } from "../model/resource.ts";
import { span } from "../present/figures.ts";
import { type Check, defineCheck, flatten } from "./check.ts";
import { byState, critical, minor, unknown, warning } from "./rule.ts";
import { topicOf } from "./symptom.ts";

const failing = defineCheck({
  id: "probe.failing",
  title: "An availability check fails",
  evidence:
    "`monitoring/availability_poller.go` counts the failures in a row, and makes an incident at the check's own threshold.",
  kind: "incident",
  effects: ["failing"],
  alerts: ["external-probe-unavailable"],
  findings: ["reliability"],
  next: "Try the same address from Pulse's machine, to tell the service from the network",
  rules: {
    failing: critical("{check} fails[: {error}]"),
    belowThreshold: warning("{check} has failed {failures} of the {threshold} times that count[: {error}]", {
      minor: true,
    }),
    noResult: unknown("{check} has no result[: {error}]"),
    notRun: unknown("{check} has not run yet", { minor: true }),
    noAnswer: minor("{check} gets no answer, so its port is open or filtered"),
    switchedOff: minor("The check is switched off", { kind: "status" }),
  },
  // An agent may run a check in Pulse's place. When it is down or stops reporting, none of its checks has a result.
  explainedBy({ row: { availability } }, inventory) {
    const agent = availability?.probeOutcome === "indeterminate" && inventory.get(`agent:${availability.probeAgentId}`);
    return agent ? [topicOf("host.down", agent), topicOf("probe.failing", agent)] : [];
  },
  on: hasProbes,
  find(resource, { found, inventory }) {
    const isEndpoint = resource.type === "network-endpoint";
    const hasIncident = resource.row.incidents.some((incident) => !isOfCertificate(incident));
    return probesToJudge(resource, inventory).map((probe) => {
      const {
        probeOutcome,
        lastChecked,
        lastError: error,
        consecutiveFailures: failures = 0,
        failureThreshold: threshold = 1,
      } = probe;
      if (probe.enabled === false) return isEndpoint && found.switchedOff();
      if (probe.available !== false || (isEndpoint && hasIncident)) return undefined;
      const check = isEndpoint ? "The check" : `Its check ${probe.name ?? probe.targetId}`;
      const facts = { check, error, failures, threshold };
      // Many UDP services never answer. Pulse gives an error unless the user has allowed for that.
      if (probeOutcome === "indeterminate")
        return (probe.protocol === "udp" && !error ? found.noAnswer : found.noResult)(facts);
      if (failures === 0) return (lastChecked || error ? found.noResult : found.notRun)(facts);
      return failures < threshold ? found.belowThreshold(facts) : found.failing(facts, { since: probe.lastSuccess });
    });
  },
});

const certificate = defineCheck({
  id: "probe.certificate",
  title: "A certificate is untrusted, or runs out",
  evidence:
    "`monitoring/availability_poller.go` keeps the last certificate that it saw, but makes an incident of it only while the check connects.",
  kind: "certificate",
  alerts: ["certificate"],
  next: "Renew the certificate, and see why that did not happen by itself",
  // This is Pulse's own default, for a check that does not state one.
  limits: { warningDays: 30 },
  rules: {
    expired: critical("Its certificate expired {time} ago"),
    expiring: warning("Its certificate expires in {time}"),
    // Pulse accepts a self-signed certificate.
    trust: byState("Its certificate", {
      fine: ["trusted", "self-signed"],
      critical: ["untrusted", "expired", "not-yet-valid"],
    }),
  },
  on: hasProbes,
  find(resource, { found, limits, inventory, now }) {
    // Pulse drops its incident while a check cannot connect, but the certificate that it last saw still runs out.
    if (resource.row.incidents.some(isOfCertificate)) return undefined;
    return probesToJudge(resource, inventory).map((probe) => {
      const { enabled, certificate, certificateMonitoring, certificateExpiryWarningDays: ownDays } = probe;
      if (!certificate || enabled === false || certificateMonitoring === false) return undefined;
      const left = (certificate.notAfter ?? Infinity) - now;
      const signs = flatten([
        left <= 0 && found.expired({ time: span(-left) }),
        found.trust({ state: certificate.trustStatus, details: certificate.trustError }),
        left > 0 && left <= (ownDays ?? limits.warningDays) * DAY && found.expiring({ time: span(left) }),
      ]);
      // Pulse keeps the certificate when the user has switched its monitoring off, and then omits that flag.
      const isSwitchedOff = !certificateMonitoring && ownDays !== undefined;
      return isSwitchedOff ? signs.map((sign) => ({ ...sign, severity: "info", minor: true })) : signs;
    });
  },
});

export function isOfCertificate({ code }: { code?: string | undefined }): boolean {
  return code?.startsWith("certificate_") ?? false;
}

function hasProbes({ type, row }: Resource): boolean {
  return type === "network-endpoint" || checksOf(row).length > 0;
}

/** A probe that is attached to a resource is judged once, on its own row. */
function probesToJudge(resource: Resource, inventory: Inventory): Probe[] {
  const hasOwnRow = ({ name, targetId }: Probe): boolean =>
    inventory
      .named(name)
      .some(({ type, row }) => type === "network-endpoint" && row.availability?.targetId === targetId);
  return checksOf(resource.row).filter((probe) => resource.type === "network-endpoint" || !hasOwnRow(probe));
}

export const PROBE_CHECKS: Check[] = [failing, certificate];
