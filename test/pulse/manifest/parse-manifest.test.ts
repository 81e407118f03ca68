import fc from "fast-check";
import { expect, test } from "vitest";
import { parseManifest } from "../../../src/pulse/manifest/parse-manifest.ts";

const capability = { name: "get_version", method: "GET", path: "/api/version" };
const OPTIONAL_FIELDS = ["title", "description", "category", "scope", "actionMode", "errorCodes", "outputSchema"];

test("a capability is kept whatever the shape of its optional fields", () => {
  fc.assert(
    fc.property(fc.dictionary(fc.constantFrom(...OPTIONAL_FIELDS), fc.jsonValue()), (fields) => {
      const { capabilities, warnings } = parseManifest({ capabilities: [{ ...capability, ...fields }] });
      expect(capabilities).toMatchObject([{ ...capability, title: expect.any(String), errorCodes: expect.any(Array) }]);
      expect(warnings).toEqual([]);
    }),
  );
});

test("a surface contract that cannot be read allows no tools", () => {
  expect(parseManifest({ capabilities: [capability], surfaceToolContracts: "text" }).capabilities).toEqual([]);
});

test("an affordance whose flag cannot be read is off", () => {
  const contract = { surfaceId: "pulse_mcp", toolNames: [capability.name], affordances: { tools: "yes" } };
  expect(parseManifest({ capabilities: [capability], surfaceToolContracts: [contract] }).affordances.tools).toBe(false);
});
