import type { core } from "zod";
import { asObject, type JsonObject, valueAt } from "../base/json.ts";
import { clip, nearest } from "../base/text.ts";
import { type PlainSchema, propertyOf } from "./plain-schema.ts";

const MAX_ISSUES = 5;

/** Says which fields are wrong and what they take. It quotes no value: any of them may be a secret. */
export function explainIssues(issues: core.$ZodIssue[], args: JsonObject, root: PlainSchema): string {
  const sentences = new Set(issues.slice(0, 4 * MAX_ISSUES).flatMap((issue) => explain(issue, args, root)));
  const more = sentences.size > MAX_ISSUES ? " More fields are wrong." : "";
  return `${[...sentences].slice(0, MAX_ISSUES).join(" ")}${more} Nothing was sent.`;
}

function explain(issue: core.$ZodIssue, args: JsonObject, root: PlainSchema): string[] {
  const path = issue.path.map(String);
  if (issue.code === "custom")
    return [path.length > 0 ? `${clip(path.join("."), 80)}: ${issue.message}` : issue.message];
  const schema = schemaAt(root, path);
  const label = (...steps: string[]): string => clip(steps.join("."), 80);
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(schema.properties ?? {});
    return issue.keys.slice(0, MAX_ISSUES + 1).map((key) => {
      const meant = nearest(key, known);
      const hint = meant ? `Did you mean ${meant}?` : `The fields are: ${clip(known.join(", "), 300) || "none"}.`;
      return `${label(...path, key)} is not a field. ${hint}`;
    });
  }

  const value = valueAt(args, path);
  if (value === undefined) {
    const parent = path.slice(0, -1);
    const strays = Object.keys(asObject(valueAt(args, parent))).filter(
      (key) => !propertyOf(schemaAt(root, parent), key),
    );
    const misspelt = nearest(path.at(-1) ?? "", strays.slice(0, 50));
    return [
      `${label(...path)} is required${misspelt ? ` (not ${label(misspelt)})` : ""}, and takes ${describe(schema)}.`,
    ];
  }
  const isBeyond = (issue.code === "too_small" || issue.code === "too_big") && issue.inclusive === false;
  if (isBeyond || issue.code === "not_multiple_of") return [`${label(...path)}: ${issue.message}.`];
  const meant =
    typeof value === "string" && schema.enum ? nearest(value, schema.enum.filter(Boolean).map(String)) : undefined;
  return [`${label(...path)} takes ${describe(schema)}.${meant ? ` Did you mean "${meant}"?` : ""}`];
}

function schemaAt(root: PlainSchema, path: string[]): PlainSchema {
  return path.reduce(
    (parent, step) => propertyOf(parent, step) ?? parent.items ?? asObject(parent.additionalProperties),
    root,
  );
}

/** What a field takes, in words. */
function describe(schema: PlainSchema): string {
  if (schema.anyOf) return schema.anyOf.map(describe).join(" or ");
  if (schema.enum) return `one of ${clip(schema.enum.map((value) => JSON.stringify(value)).join(", "), 300)}`;
  switch (schema.type) {
    case "string":
      if (schema.format) return "a time with a zone, such as 2030-01-31T22:00:00Z";
      return `a string${range(schema.minLength, schema.maxLength, " characters")}${schema.pattern ? ` matching ${schema.pattern}` : ""}`;
    case "integer":
      return `an integer${range(schema.minimum, schema.maximum, "")}`;
    case "number":
      return `a number${range(schema.minimum, schema.maximum, "")}`;
    case "boolean":
      return "a boolean (true or false)";
    case "array":
      return `an array${range(schema.minItems, schema.maxItems, " items")}, each item ${describe(schema.items ?? {})}`;
    case "object":
      return "an object";
    default:
      return schema.type ?? "any value";
  }
}

function range(least: number | undefined, most: number | undefined, unit: string): string {
  if (least !== undefined && most !== undefined) return ` from ${least} to ${most}${unit}`;
  if (least !== undefined) return ` of at least ${least}${unit}`;
  return most === undefined ? "" : ` of at most ${most}${unit}`;
}
