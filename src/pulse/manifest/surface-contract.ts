import { asObject, asObjects, asTexts, isObject, type JsonObject } from "../../base/json.ts";
import type { Affordances } from "./manifest.ts";

export const SURFACE_ID = "pulse_mcp";

interface SurfaceContract {
  /** `undefined` for a manifest from before contracts, where every capability is offered. */
  toolNames: string[] | undefined;
  affordances: Affordances;
  warning?: string;
}

/** What the manifest's contracts allow this adapter to offer. */
export function readSurfaceContract(manifest: JsonObject): SurfaceContract {
  const operator = asObjects(asObject(manifest.surfaceContract).operatorSurfaces).find(({ id }) => id === SURFACE_ID);
  const contract = asObjects(manifest.surfaceToolContracts).find(({ surfaceId }) => surfaceId === SURFACE_ID);
  const allowed = (name: keyof Affordances): boolean => allows(operator, name) && allows(contract, name);
  const affordances = {
    tools: allowed("tools"),
    resources: allowed("resources"),
    prompts: allowed("prompts"),
    capabilityMetadata: allowed("capabilityMetadata"),
  };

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
  const toolNames = asTexts(contract.toolNames);
  if (affordances.tools) return { toolNames, affordances };
  return { toolNames, affordances, warning: `Pulse's surface contract switches tools off for ${SURFACE_ID}.` };
}

/** Pulse omits what is false, so a missing flag means off once any flag is stated. */
function allows(entry: JsonObject | undefined, name: string): boolean {
  const flags = entry?.affordances;
  return !isObject(flags) || Object.keys(flags).length === 0 || flags[name] === true;
}
