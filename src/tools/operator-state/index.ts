import { toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject, omit } from "../../base/json.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { type Capability, findCapability } from "../../pulse/manifest/manifest.ts";
import type { ResourceDirectory } from "../../pulse/resource-directory.ts";
import { type Answer, answerOfFailure, extend } from "../../runtime/result.ts";
import { withProperties } from "../../schema/capability-schema.ts";
import { callCapability, capabilityTool } from "../capability-tool.ts";
import { objectSchema, type Tool, type ToolFamily } from "../tool.ts";
import { applyChange, readChange, SERVER_FIELDS } from "./merge.ts";

/** Every write reads the record first. */
const READ_SCOPE = "monitoring:read";

/** Pulse stores and returns this field, but its schema leaves it out. */
const POLICY_FIELD = {
  autoRemediationPolicy: {
    type: "object",
    description: "Which capabilities may run unattended, as get_operator_state returns it.",
    properties: { enabled: { type: "boolean" }, capabilityNames: { type: "array", items: { type: "string" } } },
  },
};

/** For manifests that have no schemas. */
const BASIC_FIELDS = {
  resourceId: { type: "string" },
  intentionallyOffline: { type: "boolean" },
  neverAutoRemediate: { type: "boolean" },
  note: { type: "string" },
  criticality: { type: "string", enum: ["high", "medium", "low", ""] },
  maintenanceStartAt: { type: "string", format: "date-time" },
  maintenanceEndAt: { type: "string", format: "date-time" },
  maintenanceReason: { type: "string" },
};

/** Pulse's PUT replaces the whole record and takes any id. These tools keep that from losing anything. */
export function operatorStateTools(client: PulseClient, directory: ResourceDirectory): ToolFamily {
  async function readStored(
    { path }: Capability,
    resourceId: unknown,
    signal: AbortSignal,
  ): Promise<JsonObject | null> {
    try {
      return await client.get(fillPath(path, { resourceId }), { signal });
    } catch (error) {
      if (toFailure(error).code === "operator_state_not_set") return null;
      throw error;
    }
  }

  /** When the answer is lost, `previous` may be the only copy of the record. */
  async function overwrite(
    capability: Capability,
    args: JsonObject,
    previous: JsonObject | null,
    signal: AbortSignal,
  ): Promise<Answer> {
    const answer = await callCapability(client, capability, args, { signal }).catch((error) => {
      if (toFailure(error).code !== "outcome_unknown") throw error;
      return answerOfFailure(error);
    });
    return extend(answer, { previous });
  }

  async function store(
    capability: Capability,
    given: unknown,
    signal: AbortSignal,
    build: (stored: JsonObject) => JsonObject,
  ): Promise<Answer> {
    const { id: resourceId } = await directory.resolve(String(given), { signal });
    const previous = await readStored(capability, resourceId, signal);
    const record = build(previous ?? {});
    const answer = await overwrite(capability, { ...record, resourceId }, previous, signal);
    const ignored = Object.keys(record).filter(
      (field) => typeof record[field] === "boolean" && answer.body[field] === !record[field],
    );
    const warning = `Pulse stored another value for ${ignored.join(" and ")}: monitoringMode overrides intentionallyOffline.`;
    return ignored.length > 0 ? extend(answer, { warning }) : answer;
  }

  function setTool(capability: Capability): Tool {
    const tool = capabilityTool(client, capability);
    return {
      ...tool,
      description: `${tool.description} Every field left out is erased; to change some and keep the rest, use update_operator_state. Returns the overwritten record as previous.`,
      scopes: [capability.scope, READ_SCOPE],
      inputSchema: withProperties(tool.inputSchema, { ...BASIC_FIELDS, ...POLICY_FIELD }),
      // A record that was read, or returned as `previous`, can be stored again as it is.
      adapt: (args) => omit(args, SERVER_FIELDS),
      run: ({ resourceId, ...record }, { signal }) => store(capability, resourceId, signal, () => record),
    };
  }

  function updateTool(capability: Capability, reader: Capability): Tool {
    const fields = asObject(setTool(capability).inputSchema.properties);
    const clearable = ["maintenance", ...Object.keys(omit(fields, ["resourceId"]))];
    const described = (name: string, description: string): JsonObject => ({
      [name]: { ...asObject(fields[name]), description },
    });
    return {
      name: "update_operator_state",
      title: "Update operator state",
      description:
        "Change some of a resource's operator state, such as a maintenance window, a note or intentionallyOffline, and keep every other field. Returns the stored record, and the earlier one as previous.",
      category: capability.category,
      mode: "write",
      scopes: [capability.scope, reader.scope],
      inputSchema: objectSchema(
        {
          ...fields,
          ...described("resourceId", "The resource's id or name."),
          ...described("maintenanceStartAt", "Start of the maintenance window. Default: now."),
          maintenanceFor: {
            type: "string",
            description: 'Length of the maintenance window, such as "90m", "2h" or "1d".',
          },
          clear: {
            type: "array",
            items: { type: "string", enum: clearable },
            description: 'Fields to erase. "maintenance" ends the window.',
          },
        },
        ["resourceId"],
      ),
      outputSchema: capability.outputSchema,
      pathNames: ["resourceId"],
      run(args, { signal }) {
        const change = readChange(args, Date.now());
        return store(capability, args.resourceId, signal, (stored) => applyChange(stored, change, Date.now()));
      },
    };
  }

  /** The id is not resolved here, so that an orphan record can be cleared. */
  function clearTool(capability: Capability): Tool {
    const tool = capabilityTool(client, capability);
    return {
      ...tool,
      description: `${tool.description} Returns the removed record as previous, which is null if there was none.`,
      scopes: [capability.scope, READ_SCOPE],
      async run(args, { signal }) {
        const previous = await readStored(capability, args.resourceId, signal);
        return overwrite(capability, args, previous, signal);
      },
    };
  }

  return (manifest) => {
    const [get, set, clear] = ["get", "set", "clear"].map((verb) => findCapability(manifest, `${verb}_operator_state`));
    return [set && setTool(set), set && get && updateTool(set, get), clear && clearTool(clear)].filter(
      (tool) => tool !== undefined,
    );
  };
}
