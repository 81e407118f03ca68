import * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import { dictionary, flag, list, part, text } from "../monitoring/lenient.ts";
import type { Affordances } from "./manifest.ts";

export const SURFACE_ID = "pulse_mcp";

const flags = dictionary(flag);

const CONTRACTS = z.object({
  surfaceContract: part({ operatorSurfaces: list(part({ id: text, affordances: flags })) }),
  surfaceToolContracts: list(part({ surfaceId: text, toolNames: list(text), affordances: flags })),
});

interface SurfaceContract {
  /** `undefined` for a manifest from before contracts, where every capability is offered. */
  toolNames: string[] | undefined;
  affordances: Affordances;
  warning?: string;
}

/** What the manifest's contracts allow this adapter to offer. */
export function readSurfaceContract(manifest: JsonObject): SurfaceContract {
  const { surfaceContract, surfaceToolContracts } = CONTRACTS.parse(manifest);
  const operator = surfaceContract?.operatorSurfaces.find(({ id }) => id === SURFACE_ID);
  const contract = surfaceToolContracts.find(({ surfaceId }) => surfaceId === SURFACE_ID);
  const allowed = (name: keyof Affordances): boolean =>
    allows(name, operator?.affordances) && allows(name, contract?.affordances);
  const affordances = {
    tools: allowed("tools"),
    resources: allowed("resources"),
    prompts: allowed("prompts"),
    capabilityMetadata: allowed("capabilityMetadata"),
  };

  // This looks at the raw manifest, because a contract that cannot be read must not allow everything.
  if (manifest.surfaceToolContracts == null && manifest.surfaceContract == null) {
    return { toolNames: undefined, affordances };
  }
  if (!contract) {
    return {
      toolNames: [],
      affordances: { ...affordances, tools: false },
      warning: `Pulse's manifest has surface contracts but no tool contract for ${SURFACE_ID}, so it offers this adapter no tools. Update Pulse.`,
    };
  }
  const toolNames = contract.toolNames;
  if (affordances.tools) return { toolNames, affordances };
  return { toolNames, affordances, warning: `Pulse's surface contract switches tools off for ${SURFACE_ID}.` };
}

/** Pulse leaves out a flag that is false. So a missing flag means off, unless no flag is stated at all. */
function allows(name: string, stated: z.output<typeof flags> = {}): boolean {
  return Object.keys(stated).length === 0 || stated[name] === true;
}
