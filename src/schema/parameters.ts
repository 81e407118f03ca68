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
/** In characters. A read's text, and whatever names a resource, is compared with every name in the fleet. */
const MAX_NAME = 500;
/** For the other texts of a write, such as a note, a certificate or a whole configuration. */
const MAX_TEXT = 1_000_000;
const TAG_ADVICE = 'The tools of --insights take a tag as resourceId, such as "tag:prod".';

// zod would generate code for each object schema, which slows start-up and makes no call measurably faster.
z.config({ jitless: true });

interface Leniency {
  /** Whether the tool only reads. If so, an argument that it does not declare is harmless, and is not refused. */
  readOnly: boolean;
  /** Whether `""`, `[]` and `{}` are kept. In a write from Pulse's manifest they can mean "erase this". */
  keepsBlanks: boolean;
  pathNames: readonly string[];
  drops: readonly string[];
}

export interface Accepted {
  args: JsonObject;
  /** Names the arguments of a read that the tool does not declare, if there were any. */
  remark: JsonObject | undefined;
}

/** Makes the listing of a tool's arguments from its zod schema, and reads the arguments of each call against it. */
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
    const ignored = [...CLIENT_EXTRAS, ...drops].filter((name) => !this.declares(name));
    const coerced = coerceFields(omit(flat, ignored), plain);
    const given = keepsBlanks ? coerced : withoutBlanks(coerced, plain);
    // zod makes an issue for each wrong item, so a huge list could use up the memory.
    if (measureJson(stringifyJson(given)).values > MAX_VALUES)
      throw invalidArguments(`The arguments have over ${MAX_VALUES} values. Send fewer; nothing was sent.`);
    this.refuseLongTexts(given);
    const strays = readOnly ? this.harmlessStrays(given) : [];
    const tag = strays.find((name) => /^tag(s|ged)?$/i.test(name));
    if (tag) throw invalidArguments(`This tool has no argument ${tag}. ${TAG_ADVICE}`);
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

  private refuseLongTexts(given: JsonObject): void {
    const { readOnly, pathNames } = this.leniency;
    for (const [name, value] of Object.entries(given)) {
      const isName = pathNames.includes(name) || name.endsWith("Id") || (readOnly && this.declares(name));
      const most = isName ? MAX_NAME : MAX_TEXT;
      if ([value].flat().some((each) => typeof each === "string" && each.length > most))
        throw invalidArguments(`${clip(name, 64)} has over ${most} characters. Shorten it; nothing was sent.`);
    }
  }

  /**
   * The undeclared arguments that can be ignored. A likely misspelling of a real argument is not one of them, because
   * ignoring it would answer a different question.
   */
  private harmlessStrays(given: JsonObject): string[] {
    const unset = Object.keys(this.plain.properties ?? {}).filter((name) => !Object.hasOwn(given, name));
    const strays = Object.keys(given).filter((name) => !this.declares(name));
    return strays.slice(0, MAX_STRAYS).filter((name) => nearest(name, unset) === undefined);
  }
}
