import type { Options } from "../config/options.ts";
import type { ClientProfile } from "./client-profile.ts";

/** The tools that pulse-mcp itself asks about, where the client lets it. */
export const RISKY_TOOLS = ["decide_action", "execute_action", "run_action", "remove_node"];

const RISKS = "an action is approved or run, or a node is removed";

/**
 * Explains who will be asked before the model changes something. `rules` is the file in which setup turned on the
 * client's own approval, if it did.
 */
export function whoIsAsked(
  { title, elicits }: ClientProfile,
  { confirm }: Options,
  rules: string | undefined,
): string[] {
  const others = `Other changes, such as dismissing a finding, are put to you only if ${title}'s own settings say so.`;
  if (confirm === "off") {
    return [
      `With --confirm off, pulse-mcp asks nobody before ${RISKS}, and no approval was turned on in ${title}. Only the settings that it already had apply.`,
    ];
  }
  const own = rules
    ? `${title} will ask you before ${RISKS}, by rules in ${rules}. Where nobody can answer, it refuses; a mode that approves everything may not ask.`
    : `${title} has no approval that setup can turn on. Do not let it always allow ${RISKY_TOOLS.join(", ")}.`;
  const otherwise =
    confirm === "require" ? "--confirm require refuses these calls" : `only ${title}'s approval can stop these calls`;
  if (elicits) return [own, "pulse-mcp will then ask you too, and show Pulse's plan.", others];
  if (elicits === false)
    return [own, `It cannot show pulse-mcp's question with Pulse's plan, so ${otherwise}.`, others];
  return [
    own,
    `pulse-mcp will ask you before ${RISKS}, if ${title} can show its question. If not, ${otherwise}.`,
    others,
  ];
}
