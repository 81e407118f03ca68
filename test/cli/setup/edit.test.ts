import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { editJson } from "../../../src/cli/setup/edit-json.ts";
import { editToml } from "../../../src/cli/setup/edit-toml.ts";

const entries = fc.record(
  { command: fc.string({ unit: "grapheme" }), args: fc.array(fc.constantFrom("C:\\a b", '"', "'", "[x]", "#")) },
  { noNullPrototype: true },
);
const eols = fc.constantFrom("\n", "\r\n");
const keeping = (key, entry) => (earlier) => ({ ...entry, ...(key in earlier && { [key]: earlier[key] }) });
const commentsIn = (text) => text.match(/note \d/g);

test("a JSON edit sets the entry, keeps all else, and is idempotent", () => {
  const files = fc.constantFrom(
    "",
    "// note 1",
    "{}",
    '{"mcp":null}',
    '{\n\t"a": 1, // note 1\n}\n',
    '/* note 1 */ {\n  "mcp": {\n    // note 2\n    "other": {}, // note 3\n  },\n}',
    '{"mcp": {"pulse": {"env": {"OLD": "x"}}, /* note 1 */ "other": {"pulse": 1}}}',
    '{"mcp": {"pulse": {\n  "timeout": 5, // note 1\n  "url": "x", // note 2\n  "command": "old", /* note 3 */\n  "env": {}\n}}}',
  );
  fc.assert(
    fc.property(files, eols, entries, (file, eol, entry) => {
      const text = file.replaceAll("\n", eol);
      const edited = editJson(text, ["mcp", "pulse"], keeping("timeout", entry));
      const before = parseJsonc(text) ?? {};
      const errors = [];
      expect(parseJsonc(edited, errors, { allowTrailingComma: /,\s*(\/\/.*\s*)?\}/.test(text) })).toEqual({
        ...before,
        mcp: { ...before.mcp, pulse: { timeout: before.mcp?.pulse?.timeout, ...entry } },
      });
      expect(errors).toEqual([]);
      expect(commentsIn(edited)).toEqual(commentsIn(text));
      if (text.includes("\r\n")) expect(edited).not.toMatch(/[^\r]\n/);
      expect(editJson(edited, ["mcp", "pulse"], keeping("timeout", entry))).toBe(edited);
    }),
  );
});

test("a TOML edit sets the entry, keeps all else, and is idempotent", () => {
  const files = fc.constantFrom(
    "",
    'model = "x" # note 1',
    '[mcp_servers.pulse2]\ncommand = "a"\n# note 1\n',
    '[mcp_servers."pulse"]\nenabled = false\nargs = [\n  "a",\n]\n\n[mcp_servers.pulse.env]\nOLD = "x"\n\n# note 1\n[other]\nb = 1\n',
  );
  fc.assert(
    fc.property(files, eols, entries, (file, eol, entry) => {
      const text = file.replaceAll("\n", eol);
      const edited = editToml(text, ["mcp_servers", "pulse"], keeping("enabled", entry));
      const before = parseToml(text);
      expect(parseToml(edited)).toEqual({
        ...before,
        mcp_servers: { ...before.mcp_servers, pulse: { enabled: before.mcp_servers?.pulse?.enabled, ...entry } },
      });
      expect(commentsIn(edited)).toEqual(commentsIn(text));
      expect(editToml(edited, ["mcp_servers", "pulse"], keeping("enabled", entry))).toBe(edited);
    }),
  );
});

test.each([
  [editJson, "[]", "line 1"],
  [editJson, '{\n"mcp": 1}', "line 2"],
  [editJson, '{"mcp": {},\n\n"mcp": {}}', "line 3"],
  [editToml, 'a = 1\nsecret = "hunter22', /^line 2 is not valid TOML$/],
  [editToml, "mcp = { other = 1 }", "inline"],
])("what cannot be edited is refused with its cause (%#)", (edit, text, cause) => {
  expect(() => edit(text, ["mcp", "pulse"], () => ({ command: "x" }))).toThrow(cause);
});
