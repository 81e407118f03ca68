import { expect, test } from "vitest";
import { exclusionOf } from "../../../src/runtime/policy.ts";
import { updateAlertTool } from "../../../src/tools/insights/update-alert.ts";

test("a token with ai:execute may update alerts, as Pulse has it", () => {
  const settings = { readOnly: false, toolsets: undefined };
  const candidate = { tool: updateAlertTool, toolset: "alert", scopes: updateAlertTool.scopes };
  const lacks = (...held) => exclusionOf(candidate, settings, ["monitoring:read", ...held])?.reason;
  expect([lacks("ai:execute"), lacks("monitoring:write"), lacks()]).toEqual([
    undefined,
    undefined,
    "the token lacks the scope monitoring:write",
  ]);
});
