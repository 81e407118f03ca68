import { Clock } from "../../base/clock.ts";
import { type JsonObject, stringifyJson } from "../../base/json.ts";
import { oneLine } from "../../base/text.ts";
import { PulseClient } from "../../pulse/http/client.ts";
import { fetchManifest } from "../../pulse/manifest/fetch-manifest.ts";
import type { Capability } from "../../pulse/manifest/manifest.ts";
import { readConnection } from "../config/connection.ts";
import type { Invocation } from "../program.ts";
import { print, printJson, stderrLog } from "../terminal.ts";

export async function tools({ options }: Invocation): Promise<number> {
  const log = stderrLog();
  const { manifest } = await fetchManifest(new PulseClient(await readConnection(options, log), new Clock()));
  for (const warning of manifest.warnings) log(warning);
  const { capabilities } = manifest;
  if (options.json) {
    await printJson(stringifyJson(capabilities.map(toJson)));
    return 0;
  }
  const categories = [...new Set(capabilities.map(({ category }) => category))];
  const sections = categories.map((category) => {
    const members = capabilities.filter((capability) => capability.category === category);
    return [oneLine(category), ...members.flatMap(describe)].join("\n");
  });
  await print(sections.join("\n\n"));
  return 0;
}

function toJson(capability: Capability): JsonObject {
  const { name, title, description, category, method, path, pathNames, scope, mode } = capability;
  const { approvalPolicy, errorCodes, requestBodyShape, responseShape } = capability;
  return {
    name,
    title,
    description,
    category,
    method,
    path,
    pathNames,
    scope,
    mode,
    approvalPolicy,
    errorCodes,
    requestBodyShape,
    responseShape,
  };
}

function describe({ name, method, path, mode, scope, approvalPolicy, errorCodes }: Capability): string[] {
  const facts = [`${mode}; scope ${scope ?? "none"}; approval ${approvalPolicy}`];
  if (errorCodes.length > 0) facts.push(`errors: ${errorCodes.join(", ")}`);
  return [`  ${name}  ${method} ${path}`, ...facts.map((fact) => `      ${oneLine(fact)}`)];
}
