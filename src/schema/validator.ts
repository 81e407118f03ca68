import { type OutputUnit, Validator } from "@cfworker/json-schema";
import * as z from "zod";
import { invalidArguments } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import { explainIssues } from "./explain.ts";
import type { PlainSchema, SchemaSplit } from "./plain-schema.ts";

/** The zod schema of a tool's arguments. The rules that zod cannot convert are a refinement on it. */
export function toZod(split: SchemaSplit): z.ZodType {
  const schema = z.fromJSONSchema(withoutDefaults(split.plain) as z.core.JSONSchema.JSONSchema);
  if (split.exact) return schema;
  const check = fullCheck(split.source);
  return schema.superRefine((args, context) => {
    for (const message of brokenRules(split, check(args))) context.addIssue({ code: "custom", message });
  });
}

/** Gives a check that throws `invalid_arguments`. */
export function buildValidator(split: SchemaSplit): (args: JsonObject) => void {
  const schema = toZod(split);
  return (args) => {
    const { error } = schema.safeParse(args);
    if (error) throw invalidArguments(explainIssues(error.issues, args, split.plain));
  };
}

/** Defaults are Pulse's to apply. zod would let them stand in for required fields. */
function withoutDefaults({ default: _, ...schema }: PlainSchema): PlainSchema {
  const properties = Object.entries(schema.properties ?? {}).map(([name, child]) => [name, withoutDefaults(child)]);
  return schema.properties ? { ...schema, properties: Object.fromEntries(properties) } : schema;
}

function brokenRules(split: SchemaSplit, errors: OutputUnit[]): string[] {
  const broken = split.rules.filter((rule) => errors.some(({ keyword }) => keyword === rule.keyword));
  if (broken.length > 0) return broken.map((rule) => rule.text);
  // The library's own messages quote values, which may be secret.
  return errors
    .slice(-1)
    .map(
      ({ instanceLocation, keyword }) =>
        `${instanceLocation.slice(2).replaceAll("/", ".") || "The input"} breaks the schema's "${keyword}" rule.`,
    );
}

function fullCheck(source: JsonObject): (args: unknown) => OutputUnit[] {
  let validator: Validator | undefined;
  return (args) => {
    try {
      validator ??= new Validator(JSON.parse(JSON.stringify(source, dropForeignPatterns)), "2020-12", false);
      return validator.validate(args).errors;
    } catch {
      // A remote reference cannot be followed from here. Pulse checks its own input too.
      return [];
    }
  };
}

function dropForeignPatterns(key: string, value: unknown): unknown {
  if (key !== "pattern" || typeof value !== "string") return value;
  try {
    return new RegExp(value, "u") && value;
  } catch {
    return undefined;
  }
}
