// Writes docs/tools.md and docs/checks.md, from what the built adapter lists and what its source declares.
// With --check, it writes nothing, and fails if a page is out of date.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { checkReference } from "./lib/check-reference.mjs";
import { connectToDemo } from "./lib/connect.mjs";
import { meaningsTable, ResultFields } from "./lib/result-fields.mjs";

/** Node 20 cannot import TypeScript, so the declarations are bundled first. */
async function loadDeclarations() {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("lib/declared.ts", import.meta.url))],
    bundle: true,
    // The other build of jsonc-parser loads its parts with require.
    mainFields: ["module", "main"],
    platform: "node",
    format: "esm",
    write: false,
  });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

async function toolsWith(flags) {
  const client = await connectToDemo(flags);
  const { tools } = await client.listTools();
  await client.close();
  return tools;
}

function argumentRows({ properties, required = [] }) {
  const typeOf = (schema) =>
    schema.enum?.map((value) => `\`${value}\``).join(", ") ??
    (schema.items ? `list of ${typeOf(schema.items)}` : (schema.format ?? schema.type));
  return Object.entries(properties)
    .filter(([name]) => name !== "cursor")
    .map(([name, schema]) => {
      const range = schema.maximum !== undefined && `${schema.minimum} to ${schema.maximum}.`;
      const notes = [
        required.includes(name) && "Required.",
        schema.description,
        range,
        schema.default !== undefined && `Default: \`${schema.default}\`.`,
      ];
      return `| \`${name}\` | ${typeOf(schema)} | ${notes.filter(Boolean).join(" ")} |`;
    });
}

function section({ name, description, inputSchema, annotations }) {
  const rows = argumentRows(inputSchema);
  const table = rows.length > 0 ? ["", "| Argument | Type | Notes |", "|---|---|---|", ...rows] : [];
  const output = declared.outputSchemaOf(name);
  const result = output ? ["", "Result:", "", ...resultFields.table(output)] : [];
  const heading = `### \`${name}\` (${annotations.readOnlyHint ? "read" : "write"})`;
  return [heading, "", description, ...table, ...result].join("\n");
}

function writePage(name, text) {
  const path = new URL(`../docs/${name}`, import.meta.url);
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (text !== readFileSync(path, "utf8")) throw new Error(`docs/${name} is out of date. Run npm run docs.`);
}

function manifestRow({ name, _meta }) {
  const { category, route, scope, governance } = _meta["pulse.capability"];
  return `| \`${name}\` | ${category} | ${governance.actionMode} | \`${scope}\` | \`${route.method} ${route.path}\` |`;
}

const [plain, all, declared] = await Promise.all([toolsWith([]), toolsWith(["--insights"]), loadDeclarations()]);
const resultFields = new ResultFields({
  Answer: declared.headSchema(),
  Resource: declared.outputSchemaOf("get_attention").$defs.Resource,
});
const tools = `# Tool reference

This page is generated from the code by \`npm run docs\`. It lists [Pulse's tools](#from-pulses-manifest),
[those of pulse-mcp](#the-adapters-own), [those of \`--insights\`](#with---insights),
[the fields that they share](#shared-result-fields), and [the error codes](#errors).
A finding is a problem that Patrol, the AI in Pulse, has raised; an alert comes from Pulse's thresholds.

The tables of result fields describe a successful result. A field with \`?\` may be absent. In a field's path, \`[]\` stands
for each item of a list, and \`*\` for each key of a map. An open object also has Pulse's own fields. Every tool also takes
\`cursor\`, and [paging](integrating.md#paging) may add fields.

## From Pulse's manifest

These are the tools of the simulated Pulse, which follows 6.3. Their descriptions and arguments come from
your Pulse, and \`pulse-mcp tools\` lists what it has. [Safety](safety.md) says what the adapter adds to them.

| Tool | Toolset | Mode | Scope | Route |
|---|---|---|---|---|
${plain
  .filter((tool) => tool._meta)
  .map(manifestRow)
  .join("\n")}

## The adapter's own

${plain
  .filter((tool) => !tool._meta)
  .map(section)
  .join("\n\n")}

## With \`--insights\`

${all
  .filter(({ name }) => !plain.some((tool) => tool.name === name))
  .map(section)
  .join("\n\n")}

## Shared result fields

${resultFields.sharedSections().join("\n\n")}

## Errors

A failed call has one of these codes in \`error\`. [Integrating](integrating.md#results) has the form of a failure.

${meaningsTable("Code", declared.RESULT_ERRORS)}

Pulse's own codes pass through unchanged. The adapter acts on these:

${meaningsTable("Code", declared.PULSE_ERRORS)}

These codes appear only in the \`data.error\` of a JSON-RPC error, or in \`pulse_status\`:

${meaningsTable("Code", declared.OTHER_ERRORS)}
`;

writePage("tools.md", tools);
writePage("checks.md", checkReference(declared));
