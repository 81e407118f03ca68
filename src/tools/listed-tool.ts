import type { JsonObject } from "../base/json.ts";
import { advertiseInput, advertiseOutput } from "../schema/advertise.ts";
import { coerceArguments } from "../schema/coerce.ts";
import { SchemaSplit } from "../schema/plain-schema.ts";
import { buildValidator } from "../schema/validator.ts";
import type { Tool } from "./tool.ts";

/** A tool with its schema worked out: how it is listed, and how its arguments are read. */
export class ListedTool {
  readonly listing: JsonObject;
  private readonly split: SchemaSplit;
  private validate: ((args: JsonObject) => void) | undefined;

  constructor(
    readonly tool: Tool,
    withMeta: boolean,
  ) {
    this.split = new SchemaSplit(tool.inputSchema);
    const { schema, rules } = advertiseInput(this.split);
    const read = tool.mode === "read";
    this.listing = {
      name: tool.name,
      title: tool.title,
      description: [tool.description, ...rules].join(" "),
      inputSchema: schema,
      outputSchema: tool.outputSchema && advertiseOutput(tool.outputSchema),
      annotations: {
        readOnlyHint: read,
        destructiveHint: tool.mode === "write",
        idempotentHint: read,
        openWorldHint: true,
      },
      _meta: withMeta && tool.meta ? { "pulse.capability": tool.meta } : undefined,
    };
  }

  /** Whether the capability has a `cursor` argument of its own. */
  get takesCursor(): boolean {
    return this.split.plain.properties?.cursor !== undefined;
  }

  /** The arguments as they will be sent. Throws `invalid_arguments`. */
  accept(raw: JsonObject): JsonObject {
    const coerced = coerceArguments(raw, this.split.plain, this.tool.pathNames ?? []);
    const args = this.tool.adapt?.(coerced) ?? coerced;
    this.validate ??= buildValidator(this.split);
    this.validate(args);
    return args;
  }
}
