// Writes docs/tools.md from what the built adapter lists. With --check, it fails if the page is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { connectToDemo } from "./lib/connect.mjs";

const page = new URL("../docs/tools.md", import.meta.url);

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
  return [`### \`${name}\` (${annotations.readOnlyHint ? "read" : "write"})`, "", description, ...table].join("\n");
}

function manifestRow({ name, _meta }) {
  const { category, route, scope, governance } = _meta["pulse.capability"];
  return `| \`${name}\` | ${category} | ${governance.actionMode} | \`${scope}\` | \`${route.method} ${route.path}\` |`;
}

const [plain, all] = await Promise.all([toolsWith([]), toolsWith(["--insights"])]);
const text = `# Tool reference

Generated from the code by \`npm run docs\`. Every tool also takes \`cursor\`; see [results](results.md).
A finding is a problem that Patrol, the AI in Pulse, has raised; an alert comes from Pulse's thresholds.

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
`;

if (!process.argv.includes("--check")) writeFileSync(page, text);
else if (readFileSync(page, "utf8") !== text) throw new Error("docs/tools.md is out of date. Run npm run docs.");
