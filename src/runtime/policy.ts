import { Failure } from "../base/failure.ts";
import { scopeAdvice } from "../pulse/http/response.ts";
import { allowsScope, type Needed } from "../pulse/manifest/scopes.ts";
import type { Settings } from "./settings.ts";
import type { Tool } from "./tool.ts";

/** The toolset `daily` has the adapter's own tools, and the two of Pulse's that those do not replace. */
const DAILY = "daily";
const DAILY_CAPABILITIES = ["get_resource_context", "get_operator_state"];

/** A tool, together with the toolset and the scopes that the manifest gives it. */
export interface Candidate {
  tool: Tool;
  toolset: string;
  scopes: Needed[];
}

export interface Exclusion {
  reason: string;
  /** The error that a call to the excluded tool gets. */
  failure: Failure;
}

/** Says why a tool may be neither listed nor run, or returns `undefined` if it is allowed. */
export function exclusionOf(
  candidate: Candidate,
  settings: Settings,
  held: string[] | undefined,
): Exclusion | undefined {
  const { tool, toolset, scopes } = candidate;
  const switchedOff = (reason: string): Exclusion => ({
    reason,
    failure: new Failure("unknown_tool", `The tool ${tool.name} is not available: ${reason}.`),
  });
  if (settings.readOnly && tool.risk !== "read") return switchedOff("--read-only is set");
  if (!toolsetsChoose(settings, choiceOf(candidate))) return switchedOff(`--toolsets leaves out ${toolset}`);
  const [requiredScope] = (tool.listedWith ?? scopes).filter((scope) => !allowsScope(held, scope)).flat();
  if (requiredScope === undefined) return undefined;
  return {
    reason: `the token lacks the scope ${requiredScope}`,
    failure: new Failure("missing_scope", scopeAdvice([requiredScope]), { details: { requiredScope } }),
  };
}

/** All that `--toolsets` needs to know about a tool. */
interface Choice {
  name: string;
  toolset: string;
  isFromManifest: boolean;
}

function choiceOf({ tool, toolset }: Candidate): Choice {
  return { name: tool.name, toolset, isFromManifest: tool.capability !== undefined };
}

export function toolsetsChoose({ toolsets }: Settings, choice: Choice): boolean {
  return !toolsets || wordsFor(choice).some((word) => toolsets.includes(word));
}

/** The words in `--toolsets` that choose this tool. */
function wordsFor({ name, toolset, isFromManifest }: Choice): string[] {
  const isDaily = !isFromManifest || DAILY_CAPABILITIES.includes(name);
  return [toolset, name, ...(isDaily ? [DAILY] : [])].map((word) => word.toLowerCase());
}

export function unknownToolsets(candidates: Candidate[], { toolsets = [], insights }: Settings): string[] {
  const known = new Set(candidates.map(choiceOf).flatMap(wordsFor));
  const choices = [DAILY, ...new Set(candidates.map(({ toolset }) => toolset))].join(", ");
  const more = insights ? "" : " Some tools exist only with --insights.";
  return toolsets
    .filter((name) => !known.has(name))
    .map(
      (name) =>
        `--toolsets names "${name}", which is no toolset or tool of this Pulse. The toolsets are: ${choices}.${more}`,
    );
}
