import * as z from "zod";
import { invalidArguments } from "../../base/failure.ts";
import { Head, headOf, resourceId } from "../../fleet/answers/fields.ts";
import { DETAILS, type Detail, ImpactFields, tellImpact } from "../../fleet/answers/impact.ts";
import { PLAN_DETAILS, PlanFields, tellPlan } from "../../fleet/answers/reboot-plan.ts";
import { assess, canBeAssessed } from "../../fleet/impact/assess.ts";
import { isCluster, planReboots } from "../../fleet/impact/plan.ts";
import { isRunning } from "../../fleet/impact/reach.ts";
import { readAhead } from "../../fleet/judge/judge.ts";
import { isShown } from "../../fleet/model/privacy.ts";
import { abridge } from "../../fleet/present/figures.ts";
import { fitToSize } from "../../fleet/present/fit.ts";
import { Identity, identityOf } from "../../fleet/present/identity.ts";
import { about, shorten } from "../../fleet/present/redact.ts";
import { listUnchecked } from "../../fleet/present/unchecked.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { readScopeOfOne } from "../../fleet/resolve/scope.ts";
import { defineTool } from "../../runtime/tool.ts";
import { INSIGHT } from "./insight.ts";

export const MAX_IMPACT_BYTES = 3000;
/** The nodes of a large cluster can each add a limit that names their own stores or guests. */
const MAX_LIMITS = 10;

export const ImpactInput = z.object({ resourceId });

export const ImpactResult = Head.extend({ resource: Identity, ...ImpactFields.shape, ...PlanFields.shape });
export type ImpactResult = z.output<typeof ImpactResult>;

export async function assessImpact(survey: Survey, args: z.output<typeof ImpactInput>): Promise<ImpactResult> {
  readAhead(survey);
  const { resource, inventory } = await readScopeOfOne(survey, args.resourceId);
  if (!resource) throw invalidArguments("Name one cluster, host, store or guest.");
  const identity = identityOf(resource, survey.now);
  if (!isShown(resource)) {
    const outcome = {
      verdict: "unknown" as const,
      summary: "It was not assessed. Look in Pulse before taking it down.",
    };
    return {
      ...about(resource, (notice) => ({ ...outcome, notice })),
      ...headOf(survey),
      resource: identity,
      ...outcome,
    };
  }
  if (isCluster(resource)) {
    const plan = await planReboots(survey, resource, inventory);
    return fitToSize(
      PLAN_DETAILS,
      (detail) => ({ resource: identity, ...tellPlan(plan, detail, survey.now), ...briefHeadOf(survey, detail) }),
      INSIGHT.pageBytes,
      survey.disclosure,
    );
  }
  if (!canBeAssessed(resource))
    throw invalidArguments(
      `That is a ${shorten(resource.type, 60)}. Name one cluster, host, store, guest, container or pod. get_resource lists its members or its host.`,
    );

  const impact = await assess(survey, resource, inventory);
  const notice = isRunning(resource)
    ? undefined
    : "It is already stopped or offline, so this rests on its last readings.";
  return fitToSize(
    DETAILS,
    (detail) => ({ resource: identity, ...tellImpact(impact, detail), ...briefHeadOf(survey, detail), notice }),
    MAX_IMPACT_BYTES,
    survey.disclosure,
  );
}

function briefHeadOf(survey: Survey, { rows, message }: Detail): Head {
  const { asOf, unchecked, notCovered } = headOf(survey);
  return {
    asOf,
    unchecked: unchecked && listUnchecked(survey.gaps, rows, message),
    notCovered: notCovered && abridge(notCovered, MAX_LIMITS),
  };
}

export const assessImpactTool = defineTool({
  ...INSIGHT,
  name: "assess_impact",
  description:
    "Is it safe to reboot, restart or shut down a host, store, VM or container? Changes nothing. Says what stops, why to wait and where guests fit. To plan patch day, give just 'cluster'.",
  input: ImpactInput,
  output: ImpactResult,
  async run(args, call) {
    return { body: await call.pulse.fleet.answer(call, (survey) => assessImpact(survey, args)) };
  },
});
