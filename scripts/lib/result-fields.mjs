// Describes the result of a tool in Markdown, from the JSON Schema of its output.
import { isDeepStrictEqual } from "node:util";

const HEADER = ["| Field | Type | Notes |", "|---|---|---|"];

/** Collects the schemas that tools share, which are marked with an id, so that each is shown once. */
export class ResultFields {
  #shared = new Map();
  #bases;

  /** `bases` are the shared schemas, by id, that others extend with fields of their own. */
  constructor(bases = {}) {
    this.#bases = bases;
    for (const [id, schema] of Object.entries(bases)) this.#shared.set(id, schema);
  }

  /** The lines of the table for one tool's result. */
  table({ $defs = {}, ...schema }) {
    for (const [id, definition] of Object.entries($defs)) this.#shared.set(id, definition);
    return this.#tableOf(schema);
  }

  /** A section for each shared schema that the tables so far refer to. */
  sharedSections() {
    return [...this.#shared.keys()].sort().map((id) => {
      const schema = this.#shared.get(id);
      return [`### ${id}`, schema.description, this.#describe(schema)].filter(Boolean).join("\n\n");
    });
  }

  #describe(schema) {
    if (schema.meanings) return meaningsTable("Value", schema.meanings);
    return this.#rowsBelow(schema, "").length > 0 ? this.#tableOf(schema).join("\n") : `Type: ${typeOf(schema)}.`;
  }

  #tableOf(schema) {
    const note = isOpen(schema) ? ["", "Pulse's own fields come beside these, unchanged."] : [];
    return [...HEADER, ...this.#rowsBelow(schema, ""), ...note];
  }

  /** A row for each field at any depth. In a path, `[]` is each item of a list and `*` is each key of a map. */
  #rowsBelow(schema, path) {
    if (schema.$ref) return [];
    const options = optionsOf(schema);
    if (options) return this.#rowsOfUnion(options, path);
    if (schema.items) return this.#rowsBelow(schema.items, `${path}[]`);
    if (isMap(schema)) return this.#rowsBelow(schema.additionalProperties, join(path, "*"));
    const [baseId, base] = Object.entries(this.#bases).find(([, each]) => isExtensionOf(schema, each)) ?? [];
    const ownRows = Object.entries(schema.properties ?? {})
      .filter(([name]) => !base?.properties[name])
      .flatMap(([name, field]) => {
        const label = `\`${join(path, name)}\`${schema.required?.includes(name) ? "" : "?"}`;
        return [row(label, field), ...this.#rowsBelow(field, join(path, name))];
      });
    if (!base) return ownRows;
    return [row(`\`${join(path, "…")}\``, { $ref: baseId, description: "All its fields." }), ...ownRows];
  }

  /** Where several options have fields, each gets a row that says which form the rows after it belong to. */
  #rowsOfUnion(options, path) {
    const forms = options.filter((option) => this.#rowsBelow(option, path).length > 0);
    if (forms.length <= 1) return forms.flatMap((form) => this.#rowsBelow(form, path));
    return forms.flatMap((form, index) => {
      const label = path ? `\`${path}\`, form ${index + 1}` : `Form ${index + 1}`;
      return [row(label, form), ...this.#rowsBelow(form, path)];
    });
  }
}

/** A table of the values that something can have. */
export function meaningsTable(heading, meanings) {
  const rows = Object.entries(meanings).map(([value, meaning]) => `| \`${value}\` | ${meaning} |`);
  return [`| ${heading} | Meaning |`, "|---|---|", ...rows].join("\n");
}

/** Whether `schema` has every field of `base` unchanged, and further ones. */
function isExtensionOf({ properties = {} }, base) {
  const fields = Object.entries(base.properties);
  const hasAll = fields.every(([name, field]) => isDeepStrictEqual(properties[name], field));
  return hasAll && Object.keys(properties).length > fields.length;
}

function row(label, schema) {
  const cells = [label, typeOf(schema), schema.description ?? ""];
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
}

function typeOf(schema) {
  if (schema.$ref) {
    const id = schema.$ref.split("/").at(-1);
    return id === "#" ? "the result itself" : `[${id}](#${id.toLowerCase()})`;
  }
  const values = schema.enum ?? ("const" in schema ? [schema.const] : undefined);
  if (values) return values.map((value) => `\`${value}\``).join(", ");
  const options = optionsOf(schema);
  if (options) return [...new Set(options.map(typeOf))].join(" or ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(typeOf).join(", ")}]`;
  if (schema.items) return `list of ${innerTypeOf(schema.items)}`;
  if (isMap(schema)) {
    const keys = schema.propertyNames ?? { type: "string" };
    return `map from ${innerTypeOf(keys)} to ${innerTypeOf(schema.additionalProperties)}`;
  }
  if (isOpen(schema)) return "open object";
  return [schema.format ?? schema.type ?? "any"].flat().join(" or ");
}

/** Without brackets, "list of string or null" would have two meanings. */
function innerTypeOf(schema) {
  const type = typeOf(schema);
  return / or |, `/.test(type) ? `(${type})` : type;
}

function optionsOf({ anyOf, oneOf }) {
  return anyOf ?? oneOf;
}

function isMap({ properties, additionalProperties }) {
  return !properties && typeof additionalProperties === "object";
}

function isOpen({ properties, additionalProperties }) {
  return Boolean(properties && additionalProperties);
}

function join(path, name) {
  return path ? `${path}.${name}` : name;
}
