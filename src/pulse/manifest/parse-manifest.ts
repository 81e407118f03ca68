import * as z from "zod";
import { asList, asObject, isObject, type JsonObject, jsonBytes, mapStrings } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { flag, list, text } from "../monitoring/lenient.ts";
import { type ActionMode, type Capability, type Manifest, STREAM_CAPABILITY, type WorkflowPrompt } from "./manifest.ts";
import { readSurfaceContract } from "./surface-contract.ts";

/** Whatever is read here may end up in a model's context, so all of it is limited. */
const LIMITS = {
  text: 2000,
  capabilities: 200,
  capabilityBytes: 64_000,
  prompts: 20,
  promptArguments: 10,
  warnings: 20,
};
const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];
// This is the strictest rule among model providers. One bad name would make them reject every tool.
const TOOL_NAME = /^[\w-]{1,64}$/;
const PATH_TEMPLATE = /^\/(?!\/)(?:[\w\-.~/:@%?=&,+]|\{[\w.-]+\})*$/;

/** Text without which a capability cannot be used. `fault` ends the warning that it was skipped. */
function essentialText(isValid: (value: string) => boolean, fault: string): z.ZodType<string> {
  return z.custom<string>((value) => typeof value === "string" && isValid(value), fault);
}

const CAPABILITY = z.object({
  name: essentialText((name) => TOOL_NAME.test(name), "its name is not a valid tool name"),
  method: essentialText(
    (method) => METHODS.includes(method.toUpperCase()),
    `its method is not one of ${METHODS.join(", ")}`,
  ),
  path: essentialText(
    (path) => PATH_TEMPLATE.test(path) && !path.includes(".."),
    "its path is not a route on this server",
  ),
  // In JSON Schema, `true` is the schema that allows anything.
  inputSchema: z
    .custom<JsonObject | true>((schema) => schema === true || isObject(schema), "its inputSchema is not a JSON Schema")
    .nullish(),
  outputSchema: z.custom<JsonObject>(isObject).optional().catch(undefined),
  title: text,
  description: text,
  category: text,
  scope: text,
  actionMode: text,
  approvalPolicy: text,
  errorCodes: list(text),
  requestBodyShape: text,
  responseShape: text,
});

const PROMPT = z.object({ name: text, label: text, description: text });
const PROMPT_ARGUMENT = z.object({ name: text, description: text, required: flag });

/** Returns `undefined` for JSON that is not a manifest. A broken entry is skipped, and the rest are still read. */
export function parseManifest(raw: unknown): Manifest | undefined {
  if (!isObject(raw) || !Array.isArray(raw.capabilities)) return undefined;
  const { declared, skipped, warnings } = readCapabilities(raw.capabilities);
  const surface = readSurfaceContract(raw);
  if (surface.warning) warnings.push(surface.warning);
  const capabilities: Capability[] = [];
  for (const name of new Set(surface.toolNames ?? declared.keys())) {
    const capability = declared.get(name);
    if (capability && !isStream(capability)) capabilities.push(capability);
    if (!capability && !skipped.has(name)) {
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

function readCapabilities(entries: unknown[]): {
  declared: Map<string, Capability>;
  skipped: Set<string>;
  warnings: string[];
} {
  const declared = new Map<string, Capability>();
  const skipped = new Set<string>();
  const warnings: string[] = [];
  const skip = (name: string, fault: string | undefined): void => {
    skipped.add(name);
    warnings.push(`Skipped capability ${clip(name, 80)}: ${fault}.`);
  };
  if (entries.length > LIMITS.capabilities)
    warnings.push(`Skipped the capabilities after the first ${LIMITS.capabilities}.`);
  for (const [index, entry] of shortened(entries, LIMITS.capabilities).entries()) {
    const { data, error } = CAPABILITY.safeParse(entry);
    if (error) skip(text.parse(entry.name) ?? `#${index}`, error.issues[0]?.message);
    else if (declared.has(data.name)) skip(data.name, "its name is used twice");
    else if (jsonBytes(entry) > LIMITS.capabilityBytes) skip(data.name, `it is over ${LIMITS.capabilityBytes} bytes`);
    else declared.set(data.name, toCapability(data));
  }
  return { declared, skipped, warnings };
}

/** The first `most` entries of a list, with every text in them cut to the limit. */
function shortened(entries: unknown, most: number): JsonObject[] {
  const kept = asList(entries).slice(0, most).map(asObject);
  return mapStrings(kept, (value) => clip(value, LIMITS.text)) as JsonObject[];
}

function isStream({ name, responseShape }: Capability): boolean {
  return name === STREAM_CAPABILITY || responseShape?.startsWith("text/event-stream") === true;
}

function toCapability(entry: z.output<typeof CAPABILITY>): Capability {
  const method = entry.method.toUpperCase();
  const title = entry.title ?? titleOf(entry.name);
  return {
    name: entry.name,
    title,
    description: entry.description ?? title,
    category: entry.category ?? "other",
    method,
    path: entry.path,
    pathNames: entry.path.match(/(?<=\{)[^{}]+(?=\})/g) ?? [],
    scope: entry.scope,
    mode: modeOf(entry.actionMode, method),
    approvalPolicy: entry.approvalPolicy ?? "scope_only",
    errorCodes: entry.errorCodes,
    requestBodyShape: entry.requestBodyShape,
    responseShape: entry.responseShape,
    inputSchema: isObject(entry.inputSchema) ? entry.inputSchema : undefined,
    outputSchema: entry.outputSchema,
  };
}

/** A mode that this adapter does not know is treated as a write, which is the cautious choice. */
function modeOf(declared: string | undefined, method: string): ActionMode {
  if (declared === undefined) return method === "GET" ? "read" : "write";
  return declared === "read" || declared === "mixed" ? declared : "write";
}

export function titleOf(name: string): string {
  return name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}

function readPrompts(raw: unknown): WorkflowPrompt[] {
  return shortened(raw, LIMITS.prompts).flatMap((entry) => {
    const { name, label, description = "" } = PROMPT.parse(entry);
    if (!name) return [];
    return { name, title: label ?? titleOf(name), description, arguments: readPromptArguments(entry.arguments) };
  });
}

function readPromptArguments(raw: unknown): WorkflowPrompt["arguments"] {
  return shortened(raw, LIMITS.promptArguments).flatMap((entry) => {
    const { name, description = "", required = false } = PROMPT_ARGUMENT.parse(entry);
    return name ? { name, description, required } : [];
  });
}
