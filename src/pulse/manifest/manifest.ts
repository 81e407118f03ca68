import type { JsonObject } from "../../base/json.ts";

export const MANIFEST_PATH = "/api/agent/capabilities";
export const STREAM_CAPABILITY = "subscribe_events";

export type ActionMode = "read" | "mixed" | "write";

export interface Capability {
  name: string;
  title: string;
  description: string;
  category: string;
  method: string;
  /** A template such as `/api/actions/{actionId}`. */
  path: string;
  /** The names in `path`. */
  pathNames: string[];
  scope: string | undefined;
  mode: ActionMode;
  approvalPolicy: string;
  errorCodes: string[];
  requestBodyShape: string | undefined;
  responseShape: string | undefined;
  inputSchema: JsonObject | undefined;
  outputSchema: JsonObject | undefined;
}

export interface WorkflowPrompt {
  name: string;
  title: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
}

export interface Affordances {
  tools: boolean;
  resources: boolean;
  prompts: boolean;
  capabilityMetadata: boolean;
}

/** The part of Pulse's manifest that is offered to this adapter. */
export interface Manifest {
  /** What the surface contract allows, in its order. */
  capabilities: Capability[];
  stream: Capability | undefined;
  prompts: WorkflowPrompt[];
  affordances: Affordances;
  /** What was left out, and why. */
  warnings: string[];
}

export function findCapability(manifest: Manifest | undefined, name: string): Capability | undefined {
  if (name === STREAM_CAPABILITY) return manifest?.stream;
  return manifest?.capabilities.find((capability) => capability.name === name);
}
