// Keeps out of the bundles what the dependencies load at start-up but this program never runs.
import { readFileSync } from "node:fs";
import { transform } from "esbuild";

const unused = (what) => `() { throw new Error("${what} is left out of this build"); }`;

const STAND_INS = [
  // The SDK builds Ajv only to check the answers to its own elicitInput(), which is not called.
  [/sdk.dist.esm.validation.ajv-provider\.js$/, `export class AjvJsonSchemaValidator { getValidator${unused("Ajv")} }`],
  // undici speaks HTTP/2 only with allowH2, and needs fetch's body code only for FormData.
  [/undici.lib.dispatcher.client-h2\.js$/, `module.exports = function${unused("HTTP/2")};`],
  [/undici.lib.web.fetch.body\.js$/, `exports.extractBody = function${unused("FormData")};`],
];

const SCHEMA_DECLARATION = /^(const \w+Schema) = (.*?);\n(?=const |function |class |var |export )/gms;

const ON_FIRST_USE = `function onFirstUse(build) {
  let schema;
  const built = () => (schema ??= build());
  return new Proxy({}, { get: (_, key) => built()[key], has: (_, key) => key in built() });
}
`;

export const trimDependencies = {
  name: "trim-dependencies",
  setup(bundler) {
    for (const [filter, contents] of STAND_INS) bundler.onLoad({ filter }, () => ({ contents }));
    // commander spawns processes only for subcommands that are programs of their own.
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes("commander") ? { path: "child_process", namespace: "empty" } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: "empty" }, () => ({ contents: "module.exports = {};" }));
    // The SDK builds every schema of the protocol on import. This drops the unused, and defers the rest.
    bundler.onLoad({ filter: /sdk.dist.esm.types\.js$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, "utf8"), { format: "esm" });
      return {
        contents: ON_FIRST_USE + code.replace(SCHEMA_DECLARATION, "$1 = /* @__PURE__ */ onFirstUse(() => ($2));\n"),
      };
    });
  },
};
