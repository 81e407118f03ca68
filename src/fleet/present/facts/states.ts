// What a platform says of the state of a machine, its services and its checks.

import * as z from "zod";
import { distinct, highest } from "../../../base/lists.ts";
import type { Probe } from "../../model/probes.ts";
import { checksOf } from "../../model/probes.ts";
import type { Resource } from "../../model/resource.ts";
import { stamp } from "../figures.ts";
import { brief, flag, lines, listed, number, text } from "./fields.ts";

export const StateFacts = z.object({
  state: text.describe("Its platform's own word, unless it simply runs."),
  startsOnBoot: flag,
  guestAgent: text.describe("QEMU's guest agent, or VMware Tools."),
  services: lines.describe("The enabled services of a TrueNAS."),
  sensors: lines.describe("Its cooling, and the user's own sensors."),
  share: text.describe("The protocol and state of a TrueNAS share."),
  mailQueue: z.object({ total: number, deferred: number, held: number, oldestSeconds: number }).optional(),
  reachable: flag.describe("By its availability checks."),
  checks: lines.describe("The availability checks that are attached to it."),
  certificate: z.object({ expiresAt: text, trust: text }).optional().describe("The one that expires first."),
});
type StateFacts = z.output<typeof StateFacts>;

export function stateFacts(resource: Resource, most: number): StateFacts {
  const { proxmox, truenas, vmware } = resource.row;
  return {
    state: brief(stateOf(resource)),
    startsOnBoot: truenas?.vm && truenas.vm.autostart === true,
    guestAgent: brief(proxmox?.guestAgentStatus ?? vmware?.tools?.runState),
    services: listed(servicesOf(resource), most, 40),
    sensors: listed(sensorsOf(resource), most, 60),
    share: brief(shareOf(resource)),
    mailQueue: mailQueueOf(resource),
    ...checkFacts(resource, most),
  };
}

function stateOf({ row: { proxmox, virtualMachine, truenas, vmware } }: Resource): string | undefined {
  const states = distinct([
    proxmox?.runtimeStatus,
    virtualMachine?.runtimeState,
    truenas?.vm?.state ?? truenas?.app?.state,
    vmware?.connectionState,
    vmware?.powerState,
    vmware?.maintenanceMode,
  ]);
  return states.filter((state) => !/^(running|connected|powered_on|normal)$/i.test(state)).join(", ") || undefined;
}

function servicesOf({ row: { truenas } }: Resource): string[] {
  return (truenas?.services ?? [])
    .filter(({ enabled }) => enabled)
    .sort((a, b) => Number(a.state === "RUNNING") - Number(b.state === "RUNNING"))
    .map(({ service, state = "unknown" }) => `${service}: ${state}`);
}

function sensorsOf({ row: { agent } }: Resource): string[] {
  const { custom = [], thermalState } = agent?.sensors ?? {};
  const ofUser = [...custom]
    .sort((a, b) => Number(a.status === "ok") - Number(b.status === "ok"))
    .map(({ id, name = id, status, value, unit }) => {
      return `${name}: ${status}${value === undefined ? "" : `, ${distinct([value, unit]).join(" ")}`}`;
    });
  return thermalState?.pressure ? [`cooling: ${thermalState.pressure}`, ...ofUser] : ofUser;
}

function shareOf({ row: { truenas } }: Resource): string | undefined {
  if (!truenas?.share) return undefined;
  const { protocol, enabled, locked, readOnly } = truenas.share;
  return [protocol, enabled ? "enabled" : "disabled", locked && "locked", readOnly && "read-only"]
    .filter(Boolean)
    .join(", ");
}

function mailQueueOf({ row: { pmg } }: Resource): StateFacts["mailQueue"] {
  const queues = distinct(pmg?.nodes.map(({ queueStatus }) => queueStatus) ?? []);
  // Pulse omits a count of zero, but also has no counts when it could not read any queue.
  if (!pmg || (queues.length === 0 && pmg.queueTotal === undefined)) return undefined;
  const { queueTotal: total = 0, queueDeferred: deferred = 0, queueHold: held = 0 } = pmg;
  return { total, deferred, held, oldestSeconds: highest(queues.map(({ oldestAge }) => oldestAge)) };
}

function checkFacts({ row, type }: Resource, most: number): StateFacts {
  const checks = checksOf(row).sort((a, b) => Number(a.available) - Number(b.available));
  const certificates = distinct(checks.map(({ certificate }) => certificate));
  const [first] = certificates.sort((a, b) => (a.notAfter ?? Infinity) - (b.notAfter ?? Infinity));
  return {
    reachable: checks.find(hasResult)?.available,
    checks: type === "network-endpoint" ? undefined : listed(checks.map(describeCheck), most, 60),
    certificate: first && { expiresAt: stamp(first.notAfter), trust: brief(first.trustStatus) },
  };
}

/** Pulse also writes `available: false` for a check that is switched off or has no result. */
function hasResult({ enabled, available, probeOutcome, lastChecked, lastError }: Probe): boolean {
  if (enabled === false) return false;
  return available === true || (probeOutcome !== "indeterminate" && (lastChecked ?? lastError) !== undefined);
}

function describeCheck(check: Probe): string {
  const name = check.name ?? check.protocol;
  if (!hasResult(check)) return `${name}: ${check.enabled === false ? "switched off" : "no result"}`;
  return `${name}: ${check.available ? "passes" : "fails"}`;
}
