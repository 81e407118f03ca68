import * as z from "zod";
import { invalidArguments } from "../base/failure.ts";
import { type JsonObject, measureJson, omit, stringifyJson } from "../base/json.ts";
import { clip, nearest } from "../base/text.ts";
import { coerceFields, unwrapBody, withoutBlanks } from "./coerce.ts";
import { explainIssues } from "./explain.ts";
import { advertiseInput } from "./listing.ts";
import { describeInput, type PlainSchema, propertyOf } from "./plain-schema.ts";

/** n8n adds these to every call. */
const CLIENT_EXTRAS = ["toolCallId", "sessionId", "action", "chatInput"];
const MAX_VALUES = 20_000;
const MAX_STRAYS = 50;

// zod would generate code for each object schema, which slows start-up and makes no call measurably faster.
z.config({ jitless: true });

interface Leniency {
  /** Arguments that the tool does not declare cannot do harm. */
  readOnly: boolean;
  /** Only a write that goes to Pulse as it is can mean something by `""`, `[]` or `{}`. */
  keepsBlanks: boolean;
  pathNames: readonly string[];
  drops: readonly string[];
}

export interface Accepted {
  args: JsonObject;
  /** Names the arguments of a read that the tool does not declare, if there were any. */
  remark: JsonObject | undefined;
}

/** A tool's zod schema at work: what is listed for it, and how arguments are read against it. */
export class Parameters {
  readonly listing: PlainSchema;
  /** What the listing has to leave out, in words. */
  readonly rules: string[];
  private readonly input: z.ZodType<JsonObject>;
  private readonly plain: PlainSchema;

  constructor(
    input: z.ZodObject,
    private readonly leniency: Leniency,
  ) {
    // A plain `z.object` would drop what it does not know, in silence.
    this.input = input.def.catchall ? input : input.strict();
    const { plain, rules } = describeInput(this.input);
    const advertised = advertiseInput(plain);
    this.plain = plain;
    this.listing = advertised.schema;
    this.rules = leniency.keepsBlanks ? [...rules, ...advertised.rules] : rules;
  }

  declares(name: string): boolean {
    return propertyOf(this.plain, name) !== undefined;
  }

  /** Throws `invalid_arguments`. */
  accept(raw: JsonObject): Accepted {
    const { plain } = this;
    const { readOnly, keepsBlanks, pathNames, drops } = this.leniency;
    const flat = raw.body === undefined || this.declares("body") ? raw : unwrapBody(raw, pathNames);
    const coerced = coerceFields(
      omit(
        flat,
        [...CLIENT_EXTRAS, ...drops].filter((name) => !this.declares(name)),
      ),
      plain,
    );
    const given = keepsBlanks ? coerced : withoutBlanks(coerced, plain);
    // zod keeps an issue for each wrong item.
    if (measureJson(stringifyJson(given)).values > MAX_VALUES)
      throw invalidArguments(`The arguments have over ${MAX_VALUES} values. Send fewer; nothing was sent.`);
    const strays = readOnly ? this.harmlessStrays(given) : [];
    const closed = plain.additionalProperties === false;
    const args = closed ? omit(given, strays) : given;
    const { data, error } = this.input.safeParse(args);
    if (error) throw invalidArguments(explainIssues(error.issues, args, plain));
    const named = strays.map((name) => clip(name, 64));
    return {
      args: data,
      remark: named.length > 0 ? { [closed ? "ignoredArguments" : "undeclaredArguments"]: named } : undefined,
    };
  }

  /** A near miss is no harmless stray: the answer would be to another question. */
  private harmlessStrays(given: JsonObject): string[] {
    const unset = Object.keys(this.plain.properties ?? {}).filter((name) => !Object.hasOwn(given, name));
    const strays = Object.keys(given).filter((name) => !this.declares(name));
    return strays.slice(0, MAX_STRAYS).filter((name) => nearest(name, unset) === undefined);
  }
}
