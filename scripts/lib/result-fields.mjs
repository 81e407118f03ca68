// Describes the result of a tool in Markdown, from the JSON Schema of its output.

const HEADER = ["| Field | Type | Notes |", "|---|---|---|"];

/** Collects the schemas that tools share, which are marked with an id, so that each is shown once. */
export class ResultFields {
  #shared = new Map();

  /** The lines of the table for one tool's result. */
  table({ $defs = {}, ...schema }) {
    for (const [id, definition] of Object.entries($defs)) this.#shared.set(id, definition);
    return tableOf(schema);
  }

  /** A section for each shared schema that the tables so far refer to. */
  sharedSections() {
    return [...this.#shared.keys()].sort().map((id) => {
      const schema = this.#shared.get(id);
      const body = rowsBelow(schema, "").length > 0 ? tableOf(schema).join("\n") : `Type: ${typeOf(schema)}.`;
      return [`### ${id}`, schema.description, body].filter(Boolean).join("\n\n");
    });
  }
}

function tableOf(schema) {
  const note = isOpen(schema) ? ["", "Pulse's own fields come beside these, unchanged."] : [];
  return [...HEADER, ...rowsBelow(schema, ""), ...note];
}

/** A row for each field at any depth. In a path, `[]` is each item of a list and `*` is each key of a map. */
function rowsBelow(schema, path) {
  if (schema.$ref) return [];
  const options = optionsOf(schema);
  if (options) return rowsOfUnion(options, path);
  if (schema.items) return rowsBelow(schema.items, `${path}[]`);
  if (isMap(schema)) return rowsBelow(schema.additionalProperties, join(path, "*"));
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const notes = [!schema.required?.includes(name) && "Optional.", field.description];
    return [row(`\`${join(path, name)}\``, field, notes), ...rowsBelow(field, join(path, name))];
  });
}

/** Where several options have fields, each gets a row that says which form the rows after it belong to. */
function rowsOfUnion(options, path) {
  const forms = options.filter((option) => rowsBelow(option, path).length > 0);
  if (forms.length <= 1) return forms.flatMap((form) => rowsBelow(form, path));
  return forms.flatMap((form, index) => {
    const label = path ? `\`${path}\`, form ${index + 1}` : `Form ${index + 1}`;
    return [row(label, form, [form.description]), ...rowsBelow(form, path)];
  });
}

function row(label, schema, notes) {
  const cells = [label, typeOf(schema), notes.filter(Boolean).join(" ")];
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
