import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { countBy, distinct, unlessEmpty } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import type { Changes } from "../../fleet/answers/changes.ts";
import { Ended, rememberChanges } from "../../fleet/answers/changes.ts";
import {
  counts,
  Head,
  headOf,
  identityOfScope,
  number,
  resourceId,
  severity,
  text,
} from "../../fleet/answers/fields.ts";
import { Item, shownCheckOf, toListedItem, WITHHELD } from "../../fleet/answers/item.ts";
import { readNotificationsOff } from "../../fleet/answers/notifications.ts";
import { CHECKS } from "../../fleet/checks/catalogue.ts";
import type { Symptom } from "../../fleet/checks/symptom.ts";
import { groupAlike } from "../../fleet/judge/alike.ts";
import { type Judgement, judge } from "../../fleet/judge/judge.ts";
import type { Problem } from "../../fleet/judge/problem.ts";
import { isSetAside } from "../../fleet/judge/problem.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import { parseSince } from "../../fleet/model/when.ts";
import { namesOf, noticeOf } from "../../fleet/present/figures.ts";
import { Identity } from "../../fleet/present/identity.ts";
import { toModel } from "../../fleet/present/redact.ts";
import { readMaintenanceWindows } from "../../fleet/read/overview.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT, MAX_VIEW_ROWS } from "./insight.ts";

/** More would crowd the present problems off the first page. */
const MAX_ENDED = 5;

export const AttentionInput = z.object({
  resourceId: resourceId.optional(),
  check: text.describe("From byCheck: lists its problems."),
  since: text.describe("Of changes; default 24h."),
});

export const Attention = Head.extend({
  resource: Identity.optional(),
  coverage: z.enum(["current", "partial"]).describe("current only if nothing is unchecked."),
  resourcesChecked: number.describe("How many resources have current readings. With 0, finding nothing means nothing."),
  total: z.number().describe("How many items there are."),
  bySeverity: z.partialRecord(severity, z.number()).describe("Without the items that setAside counts."),
  setAside: counts.optional().describe("How many items are accepted, and how many suppressed. They come last."),
  changes: counts.optional().describe("How many problems are new, worse, gone and removed within since."),
  byCheck: counts
    .optional()
    .describe("How many problems each check has found, before they are grouped, the worst first."),
  alerts: counts.optional().describe("Pulse's alerts before they are grouped. Absent if they could not be read."),
  items: z.array(Item).describe("One for each fault or group of like faults, worst first."),
  gone: z
    .array(Ended)
    .optional()
    .describe(
      `Up to ${MAX_ENDED} problems whose checks have passed again within since, worst first. Give a check for those of one.`,
    ),
  removed: z.array(Ended).optional().describe("The same for those whose resources Pulse no longer lists."),
});
export type Attention = z.output<typeof Attention>;

export async function getAttention(survey: Survey, asked: z.output<typeof AttentionInput> = {}): Promise<Attention> {
  const check = asked.check === undefined ? undefined : knownCheck(asked.check);
  const period = { from: parseSince(asked.since, survey.now), now: survey.now };
  const judgement = await judge(survey, readScope(survey, asked.resourceId));
  return attentionOf(survey, judgement, await rememberChanges(survey, judgement, period), { check });
}

/** A mistyped id would find nothing, which would pass for an all-clear. */
function knownCheck(given: string): string {
  const id = given.trim().toLowerCase();
  if (id === WITHHELD.check || CHECKS.some((check) => check.id === id)) return id;
  throw invalidArguments("There is no such check. Call get_attention without it, and take an id from byCheck.");
}

interface Form {
  check?: string | undefined;
  /** Lets the report add to each item. */
  toRow?: typeof toListedItem;
  mostEnded?: number;
}

export async function attentionOf(
  survey: Survey,
  judgement: Judgement,
  changes: Changes,
  { check, toRow = toListedItem, mostEnded = MAX_ENDED }: Form = {},
): Promise<Attention> {
  const { scope, problems } = judgement;
  const items = check
    ? problems.filter((problem) => shownCheckOf(problem) === check)
    : groupAlike(problems, scope.resource);
  const harmless = judgement.symptoms.filter(({ alert, minor }) => alert && minor);
  const alerts = distinct([...problems.flatMap((problem) => problem.alerts), ...harmless.map(({ alert }) => alert)]);
  const [windows, notificationsOff] = await Promise.all([
    readMaintenanceWindows(survey, mayHaveWindow(judgement), scope.inventory),
    // Where nothing is wrong with one resource, it does not matter that nobody would be told.
    (!scope.resource || problems.length > 0) && readNotificationsOff(survey),
  ]);
  const withWindow = (problem: Problem): Item => {
    const window = windows.get(problem.resource?.id ?? "");
    const maintenance = window && { start: isoSeconds(window.start), end: isoSeconds(window.end) };
    return { ...toRow(problem, survey.now), change: changes.changeOf(problem), maintenance };
  };
  const listEnded = (ended: Ended[]): Ended[] | undefined =>
    unlessEmpty(ended.filter((each) => !check || (each.check ?? WITHHELD.check) === check).slice(0, mostEnded));
  const setAside = items.filter(isSetAside);
  const head = headOf(survey);
  return {
    ...head,
    resource: identityOfScope(scope, survey.now),
    coverage: head.unchecked ? "partial" : "current",
    notice: noticeOf(
      head.unchecked && toModel("This is not the whole picture: see unchecked."),
      check && toModel(`Only the problems of ${check} are listed. byCheck counts them all.`),
      judgement.accepted.mistake,
      changes.notice,
      notificationsOff,
      whyAlertsAreMinor(harmless),
      whatIsLeftOut(judgement),
    ),
    resourcesChecked: scope.resources.filter(({ staleSince }) => !staleSince).length,
    total: items.length,
    bySeverity: countBy(
      items.filter((item) => !isSetAside(item)),
      ({ severity }) => severity,
    ),
    setAside: setAside.length > 0 ? countBy(setAside, ({ state }) => state) : undefined,
    changes: countChanges(problems, changes),
    byCheck: problems.length > 0 ? countBy(problems, shownCheckOf) : undefined,
    alerts: judgement.alerts && { total: alerts.length, ...countBy(alerts, ({ severity }) => severity) },
    items: items.map(withWindow),
    gone: listEnded(changes.gone),
    removed: listEnded(changes.removed),
  };
}

function countChanges(problems: Problem[], { changeOf, gone, removed }: Changes): Attention["changes"] {
  const kinds = [
    ...problems.flatMap((problem) => changeOf(problem) ?? []),
    ...gone.map(() => "gone"),
    ...removed.map(() => "removed"),
  ];
  return kinds.length > 0 ? countBy(kinds, (kind) => kind) : undefined;
}

/** The fleet's overview shows only a window that is under way, so one still to come is found only by asking for it. */
function mayHaveWindow({ problems, mutedIds, scope }: Judgement): string[] {
  const ids = distinct(problems.map(({ resource }) => resource?.id));
  return ids.filter((id) => mutedIds.has(id) || id === scope.resource?.id);
}

/** Pulse shows these alerts, so someone who compares the two must learn why no item counts them as faults. */
function whyAlertsAreMinor(harmless: Symptom[]): string | false {
  if (harmless.length === 0) return false;
  const named = distinct(harmless.map(({ resource }) => resource)).filter(isShown);
  const where = named.length > 0 ? `, on ${namesOf(named, 3)}` : "";
  return noticeOf(
    `Pulse's own readings show no fault behind ${harmless.length} of its alerts${where}.`,
    toModel("get_resource says why."),
  );
}

function whatIsLeftOut({ minor, scope }: Judgement): string | false {
  const quiet = distinct(minor.flatMap(({ symptoms }) => symptoms.map(({ resource }) => resource)));
  const stale = scope.resources.filter((resource) => resource.staleSince && resource !== scope.resource);
  const counts = [
    quiet.length > 0 && `${quiet.length} stopped or with minor faults`,
    stale.length > 0 && `${stale.length} with old readings`,
  ].filter(Boolean);
  return (
    counts.length > 0 &&
    noticeOf(`Not listed: ${counts.join(", and ")}.`, toModel('find_resources with status "unwell" has them.'))
  );
}

export type AttentionData = Attention;

export function attentionData(attention: Attention): AttentionData {
  return { ...attention, items: attention.items.slice(0, MAX_VIEW_ROWS) };
}

export const getAttentionTool = defineTool({
  ...INSIGHT,
  name: "get_attention",
  description:
    "What is wrong now: the fleet's health problems, worst first: alerts, faults, backups, what runs out, Patrol findings. Start here. A resource includes what runs on it. What is unchecked may be unwell.",
  input: AttentionInput,
  output: Attention,
  view: "attention",
  alwaysLoad: true,
  async run(args, call) {
    const { body, forView } = await call.pulse.fleet.answerWithView(call, (survey) => getAttention(survey, args));
    return { body, viewData: () => attentionData(forView()) };
  },
});
