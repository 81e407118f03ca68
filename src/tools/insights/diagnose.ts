import * as z from "zod";
import { unlessEmpty } from "../../base/lists.ts";
import { isoSeconds } from "../../base/time.ts";
import { explainedEnum, Head, headOf, number, resourceId, text } from "../../fleet/answers/fields.ts";
import { CAUSE_KINDS, type Cause, isOngoing } from "../../fleet/diagnosis/cause.ts";
import { findCauses } from "../../fleet/diagnosis/find.ts";
import { hasLoad } from "../../fleet/diagnosis/neighbours.ts";
import { readAhead } from "../../fleet/judge/judge.ts";
import { isGroup } from "../../fleet/model/groups.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import type { Resource } from "../../fleet/model/resource.ts";
import { parseAt } from "../../fleet/model/when.ts";
import { noticeOf, stamp, timeOfDay } from "../../fleet/present/figures.ts";
import { fitToSize } from "../../fleet/present/fit.ts";
import { Identity, identityOf } from "../../fleet/present/identity.ts";
import { about } from "../../fleet/present/redact.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScopeOfOne } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const MAX_DIAGNOSIS_BYTES = 3000;
const CAUSE_COUNTS = [5, 4, 3, 2, 1];
const NOT_COVERED = [
  "I/O wait, latency and steal, and past swap and load average: Pulse keeps no history of them.",
  "The network between machines, and what goes on inside the application.",
];

const LOAD_NOT_COVERED = "Its load: that is examined only for a guest, a container, a pod or a host.";
const TAGGED_NOT_COVERED = "The load of its members, and the restarts of its guests. Ask about a member.";
const MEMBERS_NOT_COVERED = "Its members' load, its guests' faults, and its pods' restarts. Ask about a member.";

export const DiagnoseInput = z.object({
  resourceId,
  at: text.describe("now, 3h (ago), or a time with its zone. Default: the last 24h."),
});

const CauseKind = explainedEnum("CauseKind", CAUSE_KINDS, {
  out_of_memory: "It was killed for lack of memory, or restarted just after its memory ran full",
  own_problem: "It has a fault that stops or hinders it",
  host_problem: "Its host, or a store or disk of that host, has such a fault",
  neighbour: "Another guest or container used up the host's CPU or memory, or flooded the disks",
  host_load: "The host ran out of CPU or memory with no one to blame, or is now swapping or has a high load average",
  own_limit: "It ran out of its own CPU or memory, or it used up its host itself",
  memory_growth: "Its memory leaks, and is above 85% or will be full within 7 days",
  backup: "It was being backed up, or so was a guest whose copying shows on the host",
  replication: "The same for a replication",
  restart: "It or its host restarted, or went offline",
  move: "It moved to another host",
  action: "An action ran on it",
  update: "The container was replaced",
});

const CauseItem = z.object({
  kind: CauseKind,
  resource: Identity.pick({ id: true, name: true }).describe("The resource to blame."),
  from: text,
  to: text.describe("Absent while it goes on."),
  ongoing: z.literal(true).optional(),
  recurs: text.describe("How often it has happened at this time of day."),
  message: text.describe('It says "coincides with" where the data shows no more than that.'),
  figures: z
    .array(z.object({ of: z.string(), unit: z.enum(["percent", "bytes/s"]), during: z.number(), usual: z.number() }))
    .optional()
    .describe("The evidence: a load during the incident, beside its usual level."),
});

export const Diagnosis = Head.extend({
  resource: Identity,
  period: z.object({ from: z.string(), to: z.string() }).optional().describe("The period that was examined."),
  causes: z.array(CauseItem).optional().describe("Best first. Absent for a local-only resource."),
  moreCauses: number.describe("How many weaker causes are left out."),
  ruledOut: z.array(z.string()).optional().describe("What was normal, by data that covers the period."),
});
export type Diagnosis = z.output<typeof Diagnosis>;

export async function diagnose(survey: Survey, asked: z.output<typeof DiagnoseInput>): Promise<Diagnosis> {
  const { now } = survey;
  const when = parseAt(asked.at, now);
  readAhead(survey);
  const scope = await readScopeOfOne(survey, asked.resourceId);
  const subject = scope.resource as Resource;
  const resource = identityOf(subject, survey.now);
  if (!isShown(subject)) return { ...headOf(survey), resource };

  // Those that come later are limits of the judgement, most of which have no bearing on being slow.
  const limitsOfName = survey.notCovered() ?? [];
  const { period, causes, ruledOut, remarks, notCovered } = await findCauses(survey, scope, when, now);
  const head = headOf(survey);
  const nothing = head.unchecked ? "No cause shows in what could be checked." : "Pulse shows no cause in this period.";
  const withCauses = (most: number): Diagnosis => ({
    asOf: head.asOf,
    resource,
    period: { from: isoSeconds(period.from), to: isoSeconds(period.to) },
    unchecked: head.unchecked,
    notice: noticeOf(causes.length === 0 && nothing, ...remarks),
    causes: causes.slice(0, most).map((cause) => toItem(cause, now)),
    moreCauses: causes.slice(most).length || undefined,
    ruledOut,
    notCovered: [...limitsOfName, ...notCovered, ...notCoveredOf(subject)],
  });
  return fitToSize(CAUSE_COUNTS, withCauses, MAX_DIAGNOSIS_BYTES, survey.disclosure);
}

function notCoveredOf(subject: Resource): string[] {
  if (hasLoad(subject)) return NOT_COVERED;
  if (subject.type === "tag") return [TAGGED_NOT_COVERED, ...NOT_COVERED];
  return [isGroup(subject) ? MEMBERS_NOT_COVERED : LOAD_NOT_COVERED, ...NOT_COVERED];
}

function toItem(
  { kind, resource, period, recurs, message, figures = [] }: Cause,
  now: number,
): z.output<typeof CauseItem> {
  const goesOn = !period || isOngoing(period, now);
  return {
    kind,
    resource: { ...about(resource), id: resource.id, name: resource.name },
    from: stamp(period?.from),
    to: goesOn ? undefined : stamp(period.to),
    ongoing: goesOn || undefined,
    recurs:
      recurs &&
      period &&
      `daily at about ${timeOfDay(period.from)}, on ${Math.min(7, recurs.length)} of the last 7 days`,
    message,
    figures: unlessEmpty(figures.filter((figure) => figure !== undefined)),
  };
}

export const diagnoseTool = defineTool({
  ...INSIGHT,
  name: "diagnose",
  description:
    "Why is, or was, a VM, container or host slow or down? Why did it crash? Ranks the causes: noisy neighbour, backup, own limit, memory leak or kill, restart, host. Empty causes is a full answer.",
  pageBytes: MAX_DIAGNOSIS_BYTES,
  input: DiagnoseInput,
  output: Diagnosis,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => diagnose(survey, args)) };
  },
});
