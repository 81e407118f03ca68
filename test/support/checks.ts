// Runs checks as the functions that they are, on rows in the form that Pulse sends.
import { runChecks } from "../../src/fleet/checks/catalogue.ts";
import { sentenceOf } from "../../src/fleet/checks/symptom.ts";
import { correlate } from "../../src/fleet/judge/correlate.ts";
import { Inventory } from "../../src/fleet/model/inventory.ts";
import { toResource } from "../../src/fleet/model/resource.ts";
import { Silencers } from "../../src/fleet/model/silencers.ts";
import { RESOURCES } from "../../src/pulse/monitoring/resources.ts";
import { ALERT_SETTINGS } from "../../src/pulse/monitoring/settings.ts";

export const NOW = Date.UTC(2030, 0, 31, 12);
export const ago = (ms) => new Date(NOW - ms).toISOString();

/** A row of /api/resources. Its name is its id too. */
export const row = (type, name, fields = {}) => ({ id: name, name, type, status: "online", ...fields });

export const LOCAL_ONLY = { policy: { routing: { scope: "local-only" } } };

export function alertOn(id, kind, fields = {}) {
  return { id: `${id}::${kind}`, subject: { id }, kind, severity: "warning", state: "open", message: kind, ...fields };
}

/**
 * What a judgement would have read. `settings` is in Pulse's form. Any other part may be a function of the inventory,
 * for one that must hold its resources.
 */
export function readsOf({ rows = [], settings = undefined, whole = true, ...rest }) {
  const inventory = new Inventory(
    rows.map((each) => toResource(RESOURCES.schema.parse(each))),
    whole,
  );
  const parts = Object.entries(rest).map(([name, part]) => [name, typeof part === "function" ? part(inventory) : part]);
  const parsed = settings && ALERT_SETTINGS.schema.parse(settings);
  const silencers = parsed && new Silencers(parsed, inventory);
  return { inventory, now: NOW, settings: parsed, silencers, ...Object.fromEntries(parts) };
}

export function symptomsIn(given) {
  const reads = readsOf(given);
  return runChecks(reads, reads.inventory.all);
}

export function problemsIn(given) {
  const reads = readsOf(given);
  return correlate(runChecks(reads, reads.inventory.all), reads);
}

/** Such as "warning: The container is paused", with "minor" after the severity of a minor symptom. */
export function inWords(symptom) {
  return `${symptom.severity}${symptom.minor ? " minor" : ""}: ${sentenceOf(symptom)}`;
}

/** A fleet of one resource. */
export const only = (type, fields, rest = {}) => ({ rows: [row(type, "one", fields)], ...rest });

/** A `risk` of Pulse's. Each reason is its code, its severity and its words. */
export function riskOf(...reasons) {
  return { level: reasons[0][1], reasons: reasons.map(([code, severity, summary]) => ({ code, severity, summary })) };
}

export const STALE = { sourceStatus: { proxmox: { status: "stale", lastSeen: ago(600_000) } } };
