// An update replaces a container by another of the same name, with a new id. Pulse keeps no link between the two, and
// its timeline has no names. This finds the link, so that a container's past does not begin at its last update.

import { createHash } from "node:crypto";
import * as z from "zod";
import { toFailure } from "../../base/failure.ts";
import { byId, distinct, groupBy } from "../../base/lists.ts";
import { DAY, isoSeconds, MINUTE } from "../../base/time.ts";
import { ACTION, type Action } from "../../pulse/actions/action.ts";
import { ACTIONS_PATH, READ_ACTIONS_SCOPE } from "../../pulse/actions/routes.ts";
import { allowsScope } from "../../pulse/manifest/scopes.ts";
import { TIMELINE } from "../../pulse/monitoring/alerts.ts";
import { rows } from "../../pulse/monitoring/lenient.ts";
import type { Inventory } from "../model/inventory.ts";
import { type ActionRun, isSameContainer, runOf, STATES_OF_HAVING_RUN } from "../model/recent-actions.ts";
import type { Resource } from "../model/resource.ts";
import { MAX_CHANGES, TIMELINE_KEPT_FOR, type TimelineRow } from "./changes.ts";
import { readInventory } from "./inventory.ts";
import { type HistoryRow, readAlertHistory } from "./past-alerts.ts";
import type { Survey } from "./survey.ts";

const SETTLED_ACTIONS = { path: ACTIONS_PATH, schema: z.object({ actions: rows(ACTION) }) };
/** A record has about 5 KB. */
const MAX_ACTIONS = 200;
/** Pulse discovers a new container with its agent's next report. One that is discovered later has only come back. */
const DISCOVERED_WITHIN = 10 * MINUTE;
const CONTAINER_IN_ALERT = /^docker:(.+)\/([^/]+)$/;

/** A container that a listed one has taken the place of. */
export interface Predecessor {
  id: string;
  successor: Resource;
  /** Docker's id, under which Pulse keeps its metrics. Only an alert or the update that made it has that. */
  containerId: string | undefined;
  /** The actions that were run on it, newest first. */
  actions: PastAction[];
  /** No record has its name. It only left its host in the report that brought its successor, and no other did. */
  isPresumed: boolean;
}

export interface PastAction extends ActionRun {
  state: string;
}

/** A container that Pulse has, or had, a record of. */
interface Named {
  id: string;
  containerId?: string | undefined;
  isLike(container: Resource): boolean;
}

/** The predecessors of those of `resources` that are containers, and were made at `since` or later. */
export async function readPredecessors(
  survey: Survey,
  resources: Resource[],
  timeline: TimelineRow[],
  since: number,
): Promise<Predecessor[]> {
  const recent = resources.filter((resource) => wasMadeSince(resource, since));
  if (recent.length === 0) return [];
  const [actions, alerts] = await Promise.all([
    readPastActions(survey),
    survey.attempt({ source: "past-alerts", what: "past alerts" }, readAlertHistory(survey, since)),
  ]);
  const named = [...(alerts ?? []).flatMap(namedByAlert), ...actions.map(namedByAction)];
  const namedById = groupBy(named, ({ id }) => id);
  const actionsById = groupBy(actions, ({ resourceId }) => resourceId);
  const exchanges = exchangesIn(timeline);

  return recent.flatMap((successor) => {
    const namesakes = [...namedById].filter(([, [first]]) => first.isLike(successor)).map(([id]) => id);
    const ids = new Set([successor.id, ...namesakes]);
    // The loop also reaches the ids that it adds.
    for (const id of ids) {
      const left = exchanges.get(id);
      const isTooLate = id === successor.id && !wasMadeSince(successor, (left?.observedAt ?? 0) - DISCOVERED_WITHIN);
      if (left?.resourceId && !isTooLate && !namedById.has(left.resourceId)) ids.add(left.resourceId);
    }
    ids.delete(successor.id);
    const made = actions.filter((action) => isSameContainer(successor, action)).map(({ replacement }) => replacement);
    return [...ids].map((id) => ({
      id,
      successor,
      containerId: distinct([...(namedById.get(id) ?? []).map(({ containerId }) => containerId), ...made]).find(
        (containerId) => idOfContainer(successor.row.docker?.hostSourceId, containerId) === id,
      ),
      actions: actionsById.get(id) ?? [],
      isPresumed: !namedById.has(id),
    }));
  });
}

/** The listed container that has taken the place of one that Pulse no longer lists. */
export async function readSuccessor(survey: Survey, id: string): Promise<Predecessor | undefined> {
  const query = { since: isoSeconds(survey.now - TIMELINE_KEPT_FOR), kind: "state_transition", limit: MAX_CHANGES };
  const { recentChanges: timeline } = await survey.get(TIMELINE, query);
  const removal = timeline.find(({ resourceId, to }) => resourceId === id && to === "absent");
  if (!removal?.observedAt) return undefined;
  const inventory = await readInventory(survey);
  const neighbours = inventory
    .ofType("app-container")
    .filter(({ links }) => removal.relatedResources.includes(links.parentId ?? ""));
  const predecessors = await readPredecessors(survey, neighbours, timeline, removal.observedAt - DAY);
  return predecessors.find((each) => each.id === id);
}

export function wasMadeSince({ type, row }: Resource, time: number): boolean {
  return type === "app-container" && (row.docker?.createdAt ?? -Infinity) >= time;
}

/** The timeline, with each predecessor's rows under its successor's id, and a row for each replacement. */
export function withPredecessors(
  timeline: TimelineRow[],
  predecessors: Predecessor[],
  inventory: Inventory,
  since: number,
): TimelineRow[] {
  if (predecessors.length === 0) return timeline;
  const rowsById = groupBy(timeline, ({ resourceId }) => resourceId);
  const arrivals = timeline.filter(({ from }) => from === "absent").toReversed();
  const lineOf = groupBy(predecessors, ({ successor }) => successor.id);
  // One that is still listed, as a backup may be, keeps its own rows.
  const gone = byId(predecessors.filter(({ id }) => !inventory.get(id)));

  const moved = timeline.map((row) => {
    // The rows of alerts have Docker's ids.
    const [, engine, containerId] = CONTAINER_IN_ALERT.exec(row.resourceId ?? "") ?? [];
    const resourceId = gone.get(idOfContainer(engine, containerId) ?? row.resourceId ?? "")?.successor.id;
    if (!resourceId) return row;
    if (row.to !== "absent") return { ...row, resourceId };
    // An update stops the old container, which must not read as an outage that never ended.
    const ids = [resourceId, ...(lineOf.get(resourceId) ?? []).map(({ id }) => id)];
    const next = arrivals.find(
      (arrival) => ids.includes(arrival.resourceId ?? "") && (arrival.observedAt ?? 0) >= (row.observedAt ?? 0),
    );
    return { ...row, resourceId, to: next?.to ?? row.to };
  });
  const replacements = predecessors.flatMap(({ id, successor, actions, isPresumed }): TimelineRow[] => {
    const update = actions.find(({ verb, state }) => verb === "update" && state === "completed");
    const removal = gone.has(id) ? rowsById.get(id)?.find(({ to }) => to === "absent") : undefined;
    const observedAt = update?.endedAt ?? removal?.observedAt;
    if (observedAt === undefined || observedAt < since) return [];
    const kind = update ? "updated" : "replaced";
    const reason = REASONS[isPresumed ? "presumed" : kind];
    const unused = { from: undefined, to: undefined, metadata: undefined, relatedResources: [] };
    return [{ ...unused, kind, resourceId: successor.id, observedAt, reason }];
  });
  return [...moved, ...replacements];
}

const REASONS = {
  updated: "Pulse ran the action update, which gave it a new id.",
  replaced: "It took the place of a container of the same name, as in an update.",
  presumed: "It was made as one other container left its host, so it is presumed to replace that, as in an update.",
};

/** A past alert about a container that has gone counts for the one that has its name on its host now. */
export function underPresentId(alert: HistoryRow, inventory: Inventory): HistoryRow {
  const engine = CONTAINER_IN_ALERT.exec(alert.resourceId ?? "")?.[1];
  if (!engine || inventory.get(alert.resourceId)) return alert;
  const successor = inventory.named(alert.resourceName).find((each) => isOnEngine(each, engine));
  return successor ? { ...alert, resourceId: successor.id } : alert;
}

/** Says so if a container may have replaced another that no record ties to it, as when several are updated at once. */
export function noteUnknownPast(
  survey: Survey,
  resource: Resource,
  predecessors: Predecessor[],
  timeline: TimelineRow[],
  since: number,
): void {
  const mayBeIt = ({ to, relatedResources }: TimelineRow): boolean =>
    to === "absent" && relatedResources.includes(resource.links.parentId ?? "");
  if (predecessors.length > 0 || !wasMadeSince(resource, since) || !timeline.some(mayBeIt)) return;
  const madeAt = isoSeconds(resource.row.docker?.createdAt ?? since);
  const why = `It was made at ${madeAt}, perhaps by an update. Pulse does not say which container it replaced.`;
  survey.note({ source: "changes", code: "missing", resources: [resource], what: "its earlier changes", why });
}

/** This is how Pulse makes a container's id. If a later Pulse does it another way, such an id matches nothing. */
function idOfContainer(engine: string | undefined, containerId: string | undefined): string | undefined {
  if (!engine || !containerId) return undefined;
  const hash = createHash("sha256").update(`docker:${engine}/container/${containerId}`).digest("hex");
  return `app-container-${hash.slice(0, 16)}`;
}

function isOnEngine({ type, row }: Resource, engine: string | undefined): boolean {
  return type === "app-container" && row.docker?.hostSourceId === engine;
}

function namedByAlert({ resourceId, resourceName }: HistoryRow): Named[] {
  const [, engine, containerId] = CONTAINER_IN_ALERT.exec(resourceId ?? "") ?? [];
  const id = idOfContainer(engine, containerId);
  return id ? [{ id, containerId, isLike: (each) => each.name === resourceName && isOnEngine(each, engine) }] : [];
}

function namedByAction(action: PastAction): Named {
  return { id: action.resourceId, isLike: (each) => isSameContainer(each, action) };
}

/** By the id of a container that arrived: the row of the one that left its host then, if each was the only one. */
function exchangesIn(timeline: TimelineRow[]): Map<string | undefined, TimelineRow> {
  const comingsAndGoings = timeline.filter(
    ({ resourceId = "", from, to }) => resourceId.startsWith("app-container-") && [from, to].includes("absent"),
  );
  const reports = groupBy(comingsAndGoings, ({ observedAt, relatedResources }) => `${observedAt} ${relatedResources}`);
  const exchanges = new Map<string | undefined, TimelineRow>();
  for (const report of reports.values()) {
    const [arrival, removal] = [report.find(({ from }) => from === "absent"), report.find(({ to }) => to === "absent")];
    if (arrival && removal && report.length === 2) exchanges.set(arrival.resourceId, removal);
  }
  return exchanges;
}

/** Many tokens may not read actions, and Pulse 6.0 cannot list them. The other records then have to do. */
async function readPastActions(survey: Survey): Promise<PastAction[]> {
  if (!allowsScope(survey.options.live.token.scopes, ["actions:plan", READ_ACTIONS_SCOPE])) return [];
  const reading = survey.get(SETTLED_ACTIONS, { view: "settled", limit: MAX_ACTIONS }).catch((error) => {
    if (["missing_scope", "route_unavailable"].includes(toFailure(error).code)) return undefined;
    throw error;
  });
  const settled = await survey.attempt({ source: "changes", what: "Pulse's updates of containers" }, reading);
  return (settled?.actions ?? []).flatMap(toPastAction);
}

function toPastAction(action: Action): PastAction[] {
  const { state = "" } = action;
  const run = runOf(action);
  return run && STATES_OF_HAVING_RUN.includes(state) ? [{ ...run, state }] : [];
}
