import * as z from "zod";
import { mapConcurrently } from "../../base/concurrently.ts";
import { countBy, distinct } from "../../base/lists.ts";
import { inGiB } from "../../base/sizes.ts";
import { counts, Head, headOf, number, resourceId, text } from "../../fleet/answers/fields.ts";
import { aboutInMessage, Item, toItem } from "../../fleet/answers/item.ts";
import { readNotified } from "../../fleet/answers/notifications.ts";
import { sentenceOf } from "../../fleet/checks/symptom.ts";
import { nextStep } from "../../fleet/judge/advice.ts";
import { groupAlike } from "../../fleet/judge/alike.ts";
import { judge } from "../../fleet/judge/judge.ts";
import type { Problem } from "../../fleet/judge/problem.ts";
import { sharesStore, usesDatastore } from "../../fleet/model/dependencies.ts";
import { isUnlistedGroup } from "../../fleet/model/groups.ts";
import type { Inventory } from "../../fleet/model/inventory.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import { type Promised, promisedOn } from "../../fleet/model/promised.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { Facts, factsOf } from "../../fleet/present/facts/index.ts";
import { abridge, ageOf, inOneLine, stamp } from "../../fleet/present/figures.ts";
import { fitToSize } from "../../fleet/present/fit.ts";
import { Identity, identityOf, Load, loadOf } from "../../fleet/present/identity.ts";
import { about, shorten } from "../../fleet/present/redact.ts";
import { listUnchecked } from "../../fleet/present/unchecked.ts";
import type { MaintenanceWindow } from "../../fleet/read/maintenance.ts";
import { readMaintenanceWindows } from "../../fleet/read/overview.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScopeOfOne } from "../../fleet/resolve/scope.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { RESOURCE_CONTEXT } from "../../pulse/monitoring/contexts.ts";
import type { Read } from "../../pulse/monitoring/lenient.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const MAX_RESOURCE_BYTES = 2000;
/** The longest that each list may be. These are tried in turn, until the whole answer fits. */
const LIST_LENGTHS = [8, 5, 3, 2, 1, 0];
/** The problems' messages share this many characters, but each keeps the least length. */
const ROOM_FOR_MESSAGES = 400;
const LEAST_MESSAGE_LENGTH = 160;
/** Asking whether anyone was notified costs a request for each problem. */
const MAX_NOTIFIED = 5;

export const ResourceInput = z.object({ resourceId });

const BriefProblem = Item.pick({
  severity: true,
  message: true,
  state: true,
  alert: true,
  check: true,
  count: true,
}).extend({
  on: text.describe("The part, guest or other resource that has it. Absent for the resource itself."),
  host: text,
  next: text.describe("What to do about it. A command in it changes nothing."),
  notified: text.describe("Whether Pulse told anyone of its worst alert."),
});

const flag = z.boolean().optional();
const OperatorState = z.object({
  intentionallyOffline: flag,
  maintenanceWindowActive: flag,
  monitoringMode: text,
  lifecycleState: text,
  criticality: text,
  neverAutoRemediate: flag,
  maintenanceStartAt: text,
  maintenanceEndAt: text,
  note: text,
});

const NodeSums = z.object({
  name: z.string(),
  memoryGiB: number.describe("Installed."),
  promisedGiB: number.describe("To its running guests."),
  stoppedGiB: number.describe("What its stopped guests would add."),
  cores: number,
  promisedCores: number,
  stoppedCores: number,
  guestsNotCounted: number.describe("Those that are local-only, or whose size is not wholly known."),
});

export const ResourceResult = Head.extend({
  resource: z.object({ ...Identity.shape, ...Load.shape }),
  problems: z.array(z.union([BriefProblem, z.string()])).describe("Its own first. A last text says how many more."),
  facts: Facts.optional(),
  promised: z
    .array(z.union([NodeSums, z.string()]))
    .optional()
    .describe("For each node, the most overcommitted first."),
  hostId: text.describe("The id of its host."),
  children: z.object({ total: z.number(), byType: counts, names: z.array(z.string()).optional() }).optional(),
  consumers: z.array(z.string()).optional().describe("What uses a store."),
  operatorState: OperatorState.optional(),
});
export type ResourceResult = z.output<typeof ResourceResult>;

/** One resource in at most 2 KB: its facts, why it is unwell, what it belongs to and what depends on it. */
export async function getResource(survey: Survey, asked: z.output<typeof ResourceInput>): Promise<ResourceResult> {
  const { scope, mutedIds, problems: ungrouped } = await judge(survey, readScopeOfOne(survey, asked.resourceId));
  const { inventory } = scope;
  const resource = scope.resource as Resource;
  const worstFirst = groupAlike(ungrouped, resource);
  const own = worstFirst.filter((problem) =>
    [problem, ...problem.symptoms].some((each) => each.resource?.id === resource.id),
  );
  const ownFirst = distinct([...own, ...worstFirst]);
  const path = fillPath(RESOURCE_CONTEXT.path, { id: resource.id });
  const [context, windows, notified] = await Promise.all([
    isShown(resource) && !isUnlistedGroup(resource)
      ? survey.read("operator state", { ...RESOURCE_CONTEXT, path })
      : undefined,
    mutedIds.has(resource.id) ? readMaintenanceWindows(survey, [resource.id], inventory) : undefined,
    mapConcurrently(ownFirst.slice(0, MAX_NOTIFIED), (problem) => readNotified(survey, problem)),
  ]);
  const messageLength = Math.max(LEAST_MESSAGE_LENGTH, Math.floor(ROOM_FOR_MESSAGES / ownFirst.length));
  const problems = ownFirst.map((problem, index) => ({
    ...inBrief(problem, resource, survey.now, messageLength),
    notified: notified[index],
  }));
  const promised = promisedOn(scope.resources, inventory).sort((a, b) => shareOf(b) - shareOf(a));
  const head = headOf(survey);

  const withListsOf = (most: number): ResourceResult => ({
    asOf: head.asOf,
    resource: { ...identityOf(resource, survey.now), ...loadOf(resource) },
    unchecked: most < 2 && head.unchecked ? listUnchecked(survey.gaps, 1, 120) : head.unchecked,
    notCovered:
      head.notCovered &&
      abridge(
        head.notCovered.map((limit) => shorten(limit, 100 + 50 * most)),
        Math.max(1, most),
      ),
    notice: own.length === 0 ? whyOnlyWarning(resource, survey.now) : undefined,
    problems: abridge(problems, Math.max(1, most)) ?? [],
    facts: factsOf(resource, most, survey.now),
    promised: abridge(promised.map(toNodeSums), 3 + 3 * most),
    hostId: inventory.hostOf(resource)?.id,
    children: childrenOf(resource, inventory, most),
    consumers: consumersOf(resource, inventory, most),
    operatorState: operatorStateOf(withWindow(context?.operatorState, windows?.get(resource.id), survey.now), most),
  });
  return fitToSize(LIST_LENGTHS, withListsOf, MAX_RESOURCE_BYTES, survey.disclosure);
}

function inBrief(problem: Problem, asked: Resource, now: number, length: number): z.output<typeof BriefProblem> {
  const { severity, resource, message = "", part, state, alert, check, count } = toItem(problem, now);
  const isOwn = resource.id === asked.id;
  // The problem only names what follows from it, so the resource's own state is said first.
  const ownSigns = problem.symptoms
    .filter((each) => each.follows && each.resource?.id === asked.id)
    .slice(0, 1)
    .map(sentenceOf);
  return {
    ...aboutInMessage(problem, isOwn ? { on: undefined } : {}),
    severity,
    on: isOwn ? part : resource.name,
    host: isOwn || resource.host === asked.name ? undefined : resource.host,
    message: shorten(inOneLine([...ownSigns, message]), length),
    state,
    alert,
    check,
    count,
    next: nextStep(problem),
  };
}

/** How much of a node's memory is promised. The order must not give a local-only node's figures away. */
function shareOf({ node, installed, running }: Promised): number {
  return isShown(node) && installed.memory ? running.memory / installed.memory : 0;
}

function toNodeSums({ node, installed, running, stopped, notCounted }: Promised): z.output<typeof NodeSums> {
  return {
    ...about(node),
    name: node.name,
    memoryGiB: installed.memory && inGiB(installed.memory),
    promisedGiB: inGiB(running.memory),
    stoppedGiB: inGiB(stopped.memory) || undefined,
    cores: installed.cores,
    promisedCores: running.cores,
    stoppedCores: stopped.cores || undefined,
    guestsNotCounted: notCounted.length || undefined,
  };
}

function whyOnlyWarning({ staleSince, status }: Resource, now: number): string | undefined {
  if (!staleSince || status !== "warning") return undefined;
  return `Its data is stale: ${ageOf(staleSince, now)} old. That alone makes Pulse say warning.`;
}

function childrenOf(resource: Resource, inventory: Inventory, most: number): ResourceResult["children"] {
  const children = inventory.all.filter((each) => inventory.isChild(each, resource) || sharesStore(resource, each));
  if (children.length === 0) return undefined;
  const commonestFirst = Object.entries(countBy(children, ({ type }) => type)).sort(([, a], [, b]) => b - a);
  return {
    total: children.length,
    byType: Object.fromEntries(commonestFirst.slice(0, most + 2)),
    names: children.length <= 3 * most ? children.filter(isShown).map(({ name }) => name) : undefined,
  };
}

/** Pulse names only a store's top consumers, but VMware's guests also name their stores. */
function consumersOf(store: Resource, inventory: Inventory, most: number): string[] | undefined {
  if (!store.row.storage) return undefined;
  const { topConsumers, consumerCount = 0 } = store.row.storage;
  const usesIt = (guest: Resource): boolean => guest.type === "vm" && usesDatastore(guest, store);
  const names = distinct([...topConsumers, ...inventory.all.filter(usesIt)].map((consumer) => consumer.name));
  const shown = names.filter((name) => inventory.named(name).every(isShown)).slice(0, most);
  const rest = Math.max(consumerCount, names.length) - shown.length;
  return rest > 0 ? [...shown, `and ${rest} more`] : abridge(shown, most);
}

type State = Read<typeof RESOURCE_CONTEXT>["operatorState"];

/** A resource's own record has neither the times of a weekly window, nor a window that it inherits. */
function withWindow(state: State, window: MaintenanceWindow | undefined, now: number): Partial<State> {
  if (!window || window.start > now) return state;
  return { ...state, maintenanceWindowActive: true, maintenanceStartAt: window.start, maintenanceEndAt: window.end };
}

function operatorStateOf(state: Partial<State>, most: number): ResourceResult["operatorState"] {
  if (!state) return undefined;
  const { note, maintenanceStartAt, maintenanceEndAt, ...rest } = state;
  return {
    ...rest,
    maintenanceStartAt: stamp(maintenanceStartAt),
    maintenanceEndAt: stamp(maintenanceEndAt),
    note: note && shorten(note, 40 + 20 * most),
  };
}

export const getResourceTool = defineTool({
  ...INSIGHT,
  name: "get_resource",
  description:
    "Health and details of one VM, container, host, cluster or disk: why it is unwell, its facts (SMART, ZFS, Ceph, jobs, replicas, image, filesystems, updates), memory promised to guests on each node, children, operator state, and who was notified.",
  buildsOn: ["get_resource_context"],
  // The answer shortens its lists to fit. It is paged only if the names alone are too long.
  pageBytes: MAX_RESOURCE_BYTES,
  input: ResourceInput,
  output: ResourceResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => getResource(survey, args)) };
  },
});
