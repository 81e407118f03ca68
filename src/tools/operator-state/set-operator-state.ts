import * as z from "zod";
import { asObject, type JsonObject } from "../../base/json.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { fromManifest, withFallbacks } from "../from-manifest.ts";
import { refuseTwoWindows } from "./maintenance.ts";
import { SERVER_FIELDS } from "./merge.ts";
import { READ_SCOPE, store } from "./record.ts";

/**
 * Fields that a manifest may leave out. The oldest manifests have no schemas at all, and none mentions
 * `autoRemediationPolicy`, although Pulse stores and returns it.
 */
function knownFields(): z.ZodRawShape {
  const time = z.iso.datetime({ offset: true }).optional();
  const minute = z.int().optional();
  const window = z.looseObject({ timezone: z.string().optional(), startMinute: minute, endMinute: minute });
  return {
    intentionallyOffline: z.boolean().optional(),
    neverAutoRemediate: z.boolean().optional(),
    note: z.string().optional(),
    criticality: z.enum(["high", "medium", "low", ""]).optional(),
    maintenanceStartAt: time,
    maintenanceEndAt: time,
    maintenanceReason: z.string().optional(),
    autoRemediationPolicy: z
      .looseObject({
        enabled: z.boolean().optional(),
        capabilityNames: z.array(z.string()).optional(),
        window: window.optional(),
      })
      .optional()
      .describe("Limits what Patrol may run unattended, as get_operator_state returns it."),
  };
}

export function setOperatorState(capability: Capability): Tool {
  const tool = fromManifest(capability);
  return defineTool({
    ...tool,
    description: `${tool.description} Every field left out is erased, except autoRemediationPolicy; to change some and keep the rest, use update_operator_state. Returns the overwritten record as previous.`,
    scopes: [capability.scope, READ_SCOPE],
    input: withFallbacks(tool.input, knownFields()),
    // A record that was read, or returned as `previous`, can be stored again as it is.
    drops: [...SERVER_FIELDS, "resourceName"],
    async run({ resourceId, ...record }, call) {
      refuseTwoWindows(record);
      return store(capability, resourceId, call, (stored) => keepPolicy(record, stored));
    },
  });
}

/** No manifest names the policy, so a caller that leaves it out, or blank, does not mean to lift the resource's limits. */
function keepPolicy(record: JsonObject, stored: JsonObject): JsonObject {
  const isGiven = Object.keys(asObject(record.autoRemediationPolicy)).length > 0;
  return isGiven ? record : { ...record, autoRemediationPolicy: stored.autoRemediationPolicy };
}
