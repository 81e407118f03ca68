import {
  asList,
  asObject,
  asText,
  asTexts,
  isObject,
  type JsonObject,
  jsonBytes,
  mapStrings,
} from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { type ActionMode, type Capability, type Manifest, STREAM_CAPABILITY, type WorkflowPrompt } from "./manifest.ts";
import { readSurfaceContract } from "./surface-contract.ts";

/** Whatever is read here may end up before a model. */
const LIMITS = {
  text: 2000,
  capabilities: 200,
  capabilityBytes: 64_000,
  prompts: 20,
  promptArguments: 10,
  warnings: 20,
};
const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
// The strictest rule among model providers: one bad name would make them reject every tool.
const TOOL_NAME = /^[\w-]{1,64}$/;
const PATH_TEMPLATE = /^\/(?!\/)(?:[\w\-.~/:@%?=&,+]|\{[\w.-]+\})*$/;

/** Gives `undefined` for JSON that is no manifest. A broken entry costs only itself. */
export function parseManifest(raw: unknown): Manifest | undefined {
  if (!isObject(raw) || !Array.isArray(raw.capabilities)) return undefined;
  const warnings: string[] = [];
  const declared = new Map<string, Capability>();
  const broken = new Set<unknown>();
  if (raw.capabilities.length > LIMITS.capabilities)
    warnings.push(`Skipped the capabilities after the first ${LIMITS.capabilities}.`);
  for (const [index, entry] of shortened(raw.capabilities, LIMITS.capabilities).entries()) {
    const fault = findFault(entry, declared);
    if (fault) {
      broken.add(entry.name);
      warnings.push(`Skipped capability ${clip(asText(entry.name) ?? `#${index}`, 80)}: ${fault}.`);
    } else {
      declared.set(entry.name as string, toCapability(entry));
    }
  }

  const surface = readSurfaceContract(raw);
  if (surface.warning) warnings.push(surface.warning);
  const capabilities: Capability[] = [];
  for (const name of new Set(surface.toolNames ?? declared.keys())) {
    const capability = declared.get(name);
    if (capability && !isStream(capability)) capabilities.push(capability);
    if (!capability && !broken.has(name)) {
      warnings.push(`Skipped ${clip(name, 80)}: the surface contract names it, but no capability does.`);
    }
  }
  return {
    capabilities,
    stream: declared.get(STREAM_CAPABILITY),
    prompts: surface.affordances.prompts ? readPrompts(raw.workflowPrompts) : [],
    affordances: surface.affordances,
    warnings: warnings.slice(0, LIMITS.warnings),
  };
}

function shortened(entries: unknown, most: number): JsonObject[] {
  const kept = asList(entries).slice(0, most).map(asObject);
  return mapStrings(kept, (text) => clip(text, LIMITS.text)) as JsonObject[];
}

function isStream({ name, responseShape }: Capability): boolean {
  return name === STREAM_CAPABILITY || responseShape?.startsWith("text/event-stream") === true;
}

function findFault(entry: JsonObject, declared: Map<string, Capability>): string | undefined {
  const { name, method, path, inputSchema } = entry;
  if (typeof name !== "string" || !TOOL_NAME.test(name)) return "its name is not a valid tool name";
  if (declared.has(name)) return "its name is used twice";
  if (typeof method !== "string" || !METHODS.includes(method.toUpperCase())) {
    return `its method is not one of ${METHODS.join(", ")}`;
  }
  if (typeof path !== "string" || !PATH_TEMPLATE.test(path) || path.includes("..")) {
    return "its path is not a route on this server";
  }
  if (inputSchema != null && inputSchema !== true && !isObject(inputSchema)) {
    return "its inputSchema is not a JSON Schema";
  }
  return jsonBytes(entry) > LIMITS.capabilityBytes ? `it is over ${LIMITS.capabilityBytes} bytes` : undefined;
}

function toCapability(entry: JsonObject): Capability {
  const name = entry.name as string;
  const path = entry.path as string;
  const method = (entry.method as string).toUpperCase();
  const title = asText(entry.title) ?? titleOf(name);
  return {
    name,
    title,
    description: asText(entry.description) ?? title,
    category: asText(entry.category) ?? "other",
    method,
    path,
    pathNames: path.match(/(?<=\{)[^{}]+(?=\})/g) ?? [],
    scope: asText(entry.scope),
    mode: modeOf(asText(entry.actionMode), method),
    approvalPolicy: asText(entry.approvalPolicy) ?? "scope_only",
    errorCodes: asTexts(entry.errorCodes),
    requestBodyShape: asText(entry.requestBodyShape),
    responseShape: asText(entry.responseShape),
    inputSchema: isObject(entry.inputSchema) ? entry.inputSchema : undefined,
    outputSchema: isObject(entry.outputSchema) ? entry.outputSchema : undefined,
  };
}

/** A mode that this adapter does not know gets the caution of a write. */
function modeOf(declared: string | undefined, method: string): ActionMode {
  if (declared === undefined) return method === "GET" ? "read" : "write";
  return declared === "read" || declared === "mixed" ? declared : "write";
}

export function titleOf(name: string): string {
  return name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

function readPrompts(raw: unknown): WorkflowPrompt[] {
  const named = (entry: JsonObject): boolean => asText(entry.name) !== undefined;
  return shortened(raw, LIMITS.prompts)
    .filter(named)
    .map((prompt) => ({
      name: prompt.name as string,
      title: asText(prompt.label) ?? titleOf(prompt.name as string),
      description: asText(prompt.description) ?? "",
      arguments: shortened(prompt.arguments, LIMITS.promptArguments)
        .filter(named)
        .map((argument) => ({
          name: argument.name as string,
          description: asText(argument.description) ?? "",
          required: argument.required === true,
        })),
    }));
}
