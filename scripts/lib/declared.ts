// What the source declares about results, for the tests' harness and for the generated reference.
import * as z from "zod";
import { demoManifest } from "../../src/demo/manifest.ts";
import { Head } from "../../src/fleet/answers/fields.ts";
import { parseManifest } from "../../src/pulse/manifest/parse-manifest.ts";
import { toolsOf } from "../../src/tools/index.ts";
import { INSIGHT_TOOLS } from "../../src/tools/insights/index.ts";

const tools = toolsOf(parseManifest(demoManifest()), INSIGHT_TOOLS).map((make) => make());

/** The output schema of each of the adapter's own tools, by the tool's name. */
export const OUTPUTS = new Map(tools.filter(({ capability }) => !capability).map(({ name, output }) => [name, output]));

export { OTHER_ERRORS, PULSE_ERRORS, RESULT_ERRORS } from "../../src/base/error-codes.ts";

/** This uses the same copy of zod as the schemas, which is the one that has their descriptions. */
export function outputSchemaOf(name: string): object | undefined {
  const output = OUTPUTS.get(name);
  return output && z.toJSONSchema(output);
}

/** The fields with which every answer of the insight tools begins. */
export const headSchema = (): object => z.toJSONSchema(Head);

export { CATALOGUE } from "../../src/fleet/checks/catalogue.ts";
export { EFFECTS } from "../../src/fleet/checks/symptom.ts";
