import { expect, test } from "vitest";
import { pastedAddress } from "../../src/cli/config/pasted.ts";
import { anonymise } from "../../src/cli/doctor/anonymise.ts";
import { editJson } from "../../src/cli/setup/edit-json.ts";
import { editToml } from "../../src/cli/setup/edit-toml.ts";

// A pattern that is quadratic would need minutes for any of these.
const long = (unit) => unit.repeat(400_000);

test("long runs of one character are read in one pass", () => {
  for (const text of [long("."), `'${long("/")}`]) expect(anonymise(text) === text).toBe(true);
  expect(anonymise(long("://["))).toContain("<host>");
  expect(() => pastedAddress(long(":"), false)).toThrow("not an http or https address");
  const json = `{"a":"${long("x")}","mcp":{"pulse":{"url":"x"}}}`;
  expect(editJson(json, ["mcp", "pulse"], () => ({})).slice(-20)).toBe(',"mcp":{"pulse":{}}}');
  const toml = `a = [\n[1]${long(" ")},\n]\n`;
  expect(editToml(toml, ["mcp", "pulse"], () => ({ command: "x" }))).toContain('[mcp.pulse]\ncommand = "x"');
});
