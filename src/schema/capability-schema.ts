import { asObject, asTexts, type JsonObject } from "../base/json.ts";
import type { Capability } from "../pulse/manifest/manifest.ts";

/** The JSON Schema of a capability's arguments: what it declares, and the parameters of its path. */
export function capabilitySchema(capability: Capability): JsonObject {
  const declared = capability.inputSchema ?? schemaOfShape(capability.requestBodyShape);
  const inPath = capability.pathNames;
  if (inPath.length === 0) return declared;
  const defaults = Object.fromEntries(inPath.map((name) => [name, pathParameterSchema(name)]));
  return {
    ...declared,
    properties: { ...defaults, ...asObject(declared.properties) },
    required: [...new Set([...inPath, ...asTexts(declared.required)])],
  };
}

function pathParameterSchema(name: string): JsonObject {
  return name === "resourceId" ? { type: "string", description: "The resource's id or name." } : { type: "string" };
}

/** The oldest manifests describe a body only as text, such as `{ id: string, note?: string }`. */
function schemaOfShape(shape = ""): JsonObject {
  const isFlatObject = /^\{[^{}]*\}$/.test(shape);
  const fields = isFlatObject ? [...shape.matchAll(/\b(\w+)(\??):([^,}]+)/g)] : [];
  const properties = fields.map(([, name, , type = ""]) => [name, schemaOfType(type.trim())]);
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    required: fields.filter(([, , optional]) => !optional).map(([, name]) => name),
    additionalProperties: true,
  };
}

function schemaOfType(type: string): JsonObject {
  if (/^(string|number|boolean)$/.test(type)) return { type };
  return /^"\w+"( ?\| ?"\w+")*$/.test(type) ? { type: "string", enum: type.match(/\w+/g) } : {};
}
