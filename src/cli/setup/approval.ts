import { demoManifest } from "../../demo/manifest.ts";
import type { Manifest } from "../../pulse/manifest/manifest.ts";
import { parseManifest } from "../../pulse/manifest/parse-manifest.ts";
import { candidatesOf } from "../../runtime/catalogue.ts";
import { mayAsk, type Tool } from "../../runtime/tool.ts";
import { toolsOf } from "../../tools/index.ts";
import type { Options } from "../config/options.ts";
import type { ClientProfile } from "./client-profile.ts";

const RISKS = "an action is approved or run, or something is deleted";

/**
 * The tools that pulse-mcp itself asks about, where the client lets it. Those of the newest known Pulse are always
 * among them, so that the rules outlast an upgrade of Pulse, and can be printed without reaching it.
 */
export function toolsToApprove(insights: Tool[], connected?: Manifest): string[] {
  const manifests = [parseManifest(demoManifest("6.9")), connected];
  const tools = manifests.flatMap((manifest) => candidatesOf(toolsOf(manifest, insights), manifest));
  return [...new Set(tools.filter(({ tool }) => mayAsk(tool)).map(({ tool }) => tool.name))].sort();
}

/**
 * Explains who will be asked before the model changes something. `rules` is the file in which setup turned on the
 * client's own approval, if it did.
 */
export function whoIsAsked(
  { title, elicits }: ClientProfile,
  { confirm }: Options,
  rules: string | undefined,
  tools: string[],
): string[] {
  const ofAccepting = tools.includes("update_alert")
    ? `The same holds for accepting a problem${rules ? `, so ${title} asks before every update_alert` : ""}. `
    : "";
  const others = `${ofAccepting}Other changes, such as dismissing a finding, are put to you only if ${title}'s own settings say so.`;
  if (confirm === "off") {
    return [
      `With --confirm off, pulse-mcp asks nobody before ${RISKS}, and no approval was turned on in ${title}. Only the settings that it already had apply.`,
    ];
  }
  const own = rules
    ? `${title} will ask you before ${RISKS}, by rules in ${rules}. Where nobody can answer, it refuses; a mode that approves everything may not ask.`
    : `${title} has no approval that setup can turn on. Do not let it always allow ${tools.join(", ")}.`;
  const unasked = rules
    ? `only ${title}'s approval can stop these calls`
    : `deletions are refused, and only ${title}'s approval can stop an action`;
  const otherwise = confirm === "require" ? "--confirm require refuses these calls" : unasked;
  if (elicits) return [own, "pulse-mcp will then ask you too, and show Pulse's plan.", others];
  if (elicits === false)
    return [own, `It cannot show pulse-mcp's question with Pulse's plan, so ${otherwise}.`, others];
  return [
    own,
    `pulse-mcp will ask you before ${RISKS}, if ${title} can show its question. If not, ${otherwise}.`,
    others,
  ];
}
