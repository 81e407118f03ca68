import { Validator } from "@cfworker/json-schema";
import * as z from "zod";
import { OUTPUTS } from "../../scripts/lib/declared.ts";

const REMARKS = ["ignoredArguments", "undeclaredArguments"];
const validators = new WeakMap();

/**
 * Throws unless a successful result is what its tool declares, with no undeclared field at any depth.
 * `tool` is a name or a `Tool`. One that declares no output, as Pulse's own do not, always passes.
 */
export function checkResult(tool, body) {
  const { name, output } = typeof tool === "string" ? { name: tool, output: OUTPUTS.get(tool) } : tool;
  if (!output || isFragment(body)) return;
  const { declared, wasShortened } = withoutPipelineFields(body);
  const { whole, shortened } = validatorsFor(output);
  const { valid, errors } = (wasShortened ? shortened : whole).validate(declared);
  if (valid) return;
  const faults = errors.slice(-8).map(({ instanceLocation, error }) => `  ${instanceLocation}: ${error}`);
  const shown = JSON.stringify(declared).slice(0, 2000);
  throw new Error(`The result of ${name} is not what it declares:\n${faults.join("\n")}\n${shown}`);
}

function isFragment(body) {
  return Object.keys(body).join() === "fragment,page";
}

/** The body as a client gets it, without what paging and the remarks on arguments have added. */
function withoutPipelineFields(body) {
  let wasShortened = false;
  const declared = JSON.parse(JSON.stringify(body), (key, value) => {
    if (key === "omitted" && value?.cursor?.startsWith("pg_")) {
      wasShortened = true;
      return undefined;
    }
    // Nothing is left of a row that was too large and was not an object.
    if (wasShortened && Array.isArray(value)) return value.filter((row) => JSON.stringify(row) !== "{}");
    return value;
  });
  if (declared.page?.nextCursor !== undefined) delete declared.page;
  for (const remark of REMARKS) delete declared[remark];
  return { declared, wasShortened };
}

/** zod's own parser drops undeclared fields in silence. The JSON Schema of its output refuses them. */
function validatorsFor(output) {
  if (!validators.has(output)) {
    const validator = (override) => new Validator(z.toJSONSchema(output, { override }), "2020-12");
    validators.set(output, { whole: validator(undefined), shortened: validator(allowMissingFields) });
  }
  return validators.get(output);
}

/** A result that was shortened may lack any field, including the one that tells the options of a union apart. */
function allowMissingFields({ jsonSchema }) {
  delete jsonSchema.required;
  if (!jsonSchema.oneOf) return;
  jsonSchema.anyOf = jsonSchema.oneOf;
  delete jsonSchema.oneOf;
}
