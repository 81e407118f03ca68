// A survey of a Pulse that is only a table of answers, for the rules that need a whole judgement. It opens no socket.
import { Clock } from "../../src/base/clock.ts";
import { fileInMemory } from "../../src/base/kept-file.ts";
import { Fleet } from "../../src/fleet/fleet.ts";
import { judge } from "../../src/fleet/judge/judge.ts";
import { Scope } from "../../src/fleet/model/scope.ts";
import { NOW, readsOf } from "./checks.ts";

/**
 * `rows` are the inventory, `operator` is what operators have told Pulse of each id, and `answers` has the body of any
 * other route by its path, or a function of its query. Where nothing is given, Pulse has nothing to report.
 */
export function surveyOf({ rows = [], whole = true, operator = {}, replication = [], answers = {}, ...rest } = {}) {
  const { now = NOW, scopes = ["*"] } = rest;
  const bodies = {
    "/api/agent/fleet-context": {
      resources: Object.entries(operator).map(([canonicalId, word]) => ({ canonicalId, ...word })),
    },
    "/api/replication/jobs": { data: replication },
    "/api/alerts/config": { enabled: true },
    "/api/ai/patrol/findings": [],
    "/api/runtime/inventory-sources": { sources: [] },
    "/api/monitoring/scheduler/health": { instances: [] },
    "/api/connections": { connections: [] },
    "/api/backups/pve": { data: { storageBackups: [] } },
    "/api/backups/pbs": { data: { backups: [] } },
    ...answers,
  };
  const requests = [];
  async function read({ path }) {
    requests.push(path);
    const [route, query] = path.split("?");
    const body = bodies[route] ?? { data: [] };
    return { value: typeof body === "function" ? body(new URLSearchParams(query)) : body };
  }
  const fleet = new Fleet({
    http: { connection: { timeout: 15_000 }, read },
    live: { token: { scopes } },
    files: { accepted: fileInMemory("accepted"), memory: fileInMemory("memory") },
    clock: Object.assign(new Clock(), { now: () => now }),
    insights: true,
    revealAddresses: false,
  });
  return { survey: fleet.survey(), inventory: readsOf({ rows, whole }).inventory, requests };
}

/** Judges the resource `asked`, or else the whole fleet. */
export async function judged(given, asked = undefined, focus = { ignores: ["backups", "history", "ownAlerts"] }) {
  const { survey, inventory, requests } = surveyOf(given);
  const judgement = await judge(survey, Promise.resolve(new Scope(inventory, inventory.get(asked))), focus);
  return { survey, inventory, judgement, requests };
}

const bearingOn = (resources) => (resources ? ` [${resources.map(({ name }) => name).join(", ")}]` : "");

/** Each gap, as "SOURCE CODE, WHAT: WHY [RESOURCES]". */
export function gapsIn({ gaps }) {
  return gaps.map(
    ({ source, code, what, why, resources }) => `${source} ${code}, ${what}: ${why}${bearingOn(resources)}`,
  );
}

/** Each standing limit, as "SOURCE: SENTENCE [RESOURCES]". */
export function limitsIn({ standingLimits }) {
  return standingLimits.map(({ source, sentence, resources }) => `${source}: ${sentence}${bearingOn(resources)}`);
}

/** The answer that lists these alerts, each as the id of its subject, its kind and any other fields. */
export function alerting(...alerts) {
  const data = alerts.map(([id, kind, fields = {}]) => {
    return {
      id: `${id}::${kind}`,
      subjectResourceId: id,
      kind,
      title: kind,
      severity: "warning",
      state: "open",
      ...fields,
    };
  });
  return { "/api/ai/patrol/attention": { data } };
}
