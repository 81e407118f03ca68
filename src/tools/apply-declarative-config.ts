import type * as z from "zod";
import { toFailure } from "../base/failure.ts";
import { asObject, asObjects, asText, type JsonObject, omit } from "../base/json.ts";
import { type Capability, findCapability } from "../pulse/manifest/manifest.ts";
import { type Call, defineTool, type Tool } from "../runtime/tool.ts";
import { namesLine, question } from "../runtime/writes/question.ts";
import { callCapability, fromManifest } from "./from-manifest.ts";

const NO_ROLLBACK = "Rollback: none; Pulse keeps no copy, and its export has no secrets.";

/** A document is too large for a question, so the user is shown Pulse's plan for it, and exactly that plan is applied. */
export function applyDeclarativeConfig(capability: Capability): Tool {
  // Pulse answers 500 with a listed code even when it has saved the document, so no such code proves a refusal.
  const applying = { ...capability, errorCodes: [] };
  // The plan of the proposal is the hash of Pulse's plan.
  return defineTool<z.ZodObject, string | undefined>({
    ...fromManifest(capability),
    needsYes: ({ prune }) => Boolean(prune),
    async propose(args, call) {
      const plan = call.willAsk ? await planFor(args, call) : undefined;
      return { question: plan ? describePlan(plan) : describeUnplanned(args), plan: asText(plan?.planHash) };
    },
    run: (args, call, shownHash) =>
      callCapability(applying, { ...args, planHash: asText(args.planHash) || shownHash }, call),
  });
}

/** Returns `undefined` if the token may apply a document but may not plan one. */
async function planFor({ document, prune }: JsonObject, call: Call): Promise<JsonObject | undefined> {
  const planning = findCapability(call.pulse.live.manifest, "plan_declarative_config");
  if (!planning) return undefined;
  try {
    const { body } = await callCapability(planning, { document, prune }, call);
    return Array.isArray(body.changes) ? body : undefined;
  } catch (error) {
    if (toFailure(error).code === "missing_scope") return undefined;
    throw error;
  }
}

function describePlan(plan: JsonObject): string {
  const changes = asObjects(plan.changes);
  const deleted = changes.filter(({ action }) => action === "delete");
  const written = changes.filter(({ action }) => action !== "delete");
  const line = (label: string, listed: JsonObject[]): string => {
    const names = listed.map(({ domain, key }) => asText(key) || String(domain));
    return names.length > 0 ? namesLine(label, names, names.length) : `${label}: nothing`;
  };
  return question(
    `Apply a configuration to Pulse, which deletes ${deleted.length} and writes ${written.length} of its items?`,
    line("Deletes", deleted),
    line("Creates or replaces", written),
    NO_ROLLBACK,
  );
}

function describeUnplanned({ document, prune }: JsonObject): string {
  const sections = Object.keys(omit(asObject(document), ["apiVersion", "kind"]));
  return question(
    prune
      ? "Apply a configuration to Pulse, and delete all that its sections leave out?"
      : "Apply a configuration to Pulse?",
    namesLine("Sections", sections, sections.length),
    "Pulse does not show this token what would change.",
    NO_ROLLBACK,
  );
}
