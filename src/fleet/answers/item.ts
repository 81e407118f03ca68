import * as z from "zod";
import { KINDS } from "../checks/symptom.ts";
import { describe } from "../judge/describe.ts";
import type { Problem } from "../judge/problem.ts";
import { COMEBACKS, handleOf } from "../judge/problem.ts";
import { endOf } from "../kept/accepted-file.ts";
import { ownerName } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import { stamp } from "../present/figures.ts";
import { Identity, identityOf, identityOfUnlisted } from "../present/identity.ts";
import { about, shorten, toModel, unlessMasked } from "../present/redact.ts";
import { withoutName } from "../present/without-name.ts";
import { number, severity, state, text } from "./fields.ts";

const MAX_MESSAGE = 300;
const MAX_RECOMMENDATION = 200;
/** The id of a check would say what is wrong with a local-only resource. */
export const WITHHELD = { check: "withheld" };

/** The check as a model may know it, for a count or a filter that `redact` cannot see. */
export function shownCheckOf(problem: Problem): string {
  return isShown(problem) ? problem.topic.check : WITHHELD.check;
}

/** A problem as a result has it. */
export const Item = z
  .object({
    severity,
    resource: Identity,
    check: z
      .string()
      .describe("The id of [its check](checks.md), or withheld. It stays the same while the fault lasts."),
    kind: z
      .union([z.enum(KINDS), z.string()])
      .optional()
      .describe("For a problem with an alert, this is Pulse's own kind of that alert, such as cpu."),
    message: text,
    part: text.describe("Which filesystem, array or container of the resource."),
    since: text.describe("When it began, if that is known."),
    state,
    alert: text.describe("Its handle, for update_alert, whether or not Pulse has an alert for it."),
    count: number.describe("How many alerts it stands for, if several."),
    members: number.describe("How many like problems it stands for. Give its check to get_attention for each of them."),
    change: z.enum(["new", "worse"]).optional().describe("In get_attention, if that happened within since."),
    accepted: z.object({ reason: z.string(), until: text }).optional().describe("With the state accepted."),
    cameBack: z
      .enum(COMEBACKS)
      .optional()
      .describe("Why it counts although it was [accepted](report.md#accepting-a-known-problem)."),
    findingId: text.describe("For Pulse's tools that change a finding."),
    recommendation: text.describe("Patrol's, for a finding."),
    maintenance: z
      .object({ start: z.string(), end: z.string() })
      .optional()
      .describe("The maintenance window of its resource."),
    notice: text.describe("Why its details are withheld."),
  })
  .meta({ id: "Problem" });
export type Item = z.output<typeof Item>;

export function toItem(problem: Problem, now: number): Item {
  const { severity, resource, subject, privacy, topic, kind, state, alerts, findings, acceptance } = problem;
  const [finding] = findings;
  return {
    ...about(problem, (notice) => ({ ...WITHHELD, notice })),
    severity,
    resource: resource ? identityOf(resource, now) : identityOfUnlisted(subject, privacy),
    check: topic.check,
    kind,
    message: shorten(describe(problem), MAX_MESSAGE),
    part: problem.members ? undefined : partOf(problem),
    since: stamp(problem.since),
    state,
    alert: handleOf(problem),
    count: alerts.length > 1 ? alerts.length : undefined,
    members: problem.members?.length,
    accepted: acceptance && { reason: acceptance.reason, until: acceptance.until && stamp(endOf(acceptance)) },
    cameBack: problem.cameBack,
    findingId: finding?.id,
    recommendation: finding?.recommendation && shorten(finding.recommendation, MAX_RECOMMENDATION),
  };
}

/** For an item that a person may read too, in a row that begins with its resource's name. */
export function toListedItem(problem: Problem, now: number): Item {
  const item = toItem(problem, now);
  if (!problem.symptoms.some(({ isQuoted }) => isQuoted)) return item;
  const toPerson = shorten(describe(withoutOwnName(problem)), MAX_MESSAGE);
  return { ...item, message: toModel(item.message ?? "", toPerson) };
}

function withoutOwnName(problem: Problem): Problem {
  const name = problem.resource?.name ?? problem.subject.name;
  const symptoms = problem.symptoms.map((symptom) =>
    name && symptom.isQuoted && !symptom.follows ? { ...symptom, gist: withoutName(symptom.gist, name) } : symptom,
  );
  return { ...problem, symptoms, members: problem.members?.map(withoutOwnName) };
}

/** For a shorter form of an item that has no `notice`, and says in its `message` why the details are withheld. */
export function aboutInMessage(problem: Problem, alsoInstead: object = {}): object {
  return about(problem, (message) => ({ ...WITHHELD, message, ...alsoInstead }));
}

/** The id of a part has a slash in it. A pool's devices are named in the message instead. */
function partOf({ kind, subject, resource }: Problem): string | undefined {
  const { id, name = "" } = subject;
  const isPart = kind !== "zfs" && id?.includes("/") && name !== (resource?.name ?? ownerName(name));
  return isPart ? unlessMasked(name) : undefined;
}
