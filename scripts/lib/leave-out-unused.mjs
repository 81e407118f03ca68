// Keeps out of the bundles whole modules that the dependencies load at start-up but this program never runs.

const unused = (what) => `() { throw new Error("${what} is left out of this build"); }`;

const STAND_INS = [
  // Each SDK builds Ajv only to check the answers to its own elicitInput(), which is not called.
  [/sdk.dist.esm.validation.ajv-provider\.js$/, `export class AjvJsonSchemaValidator { getValidator${unused("Ajv")} }`],
  [
    /server.dist.shimsNode\.mjs$/,
    `export class DefaultJsonSchemaValidator { getValidator${unused("Ajv")} } export const process = globalThis.process;`,
  ],
  // undici speaks HTTP/2 only with allowH2, and needs fetch's body code only for FormData.
  [/undici.lib.dispatcher.client-h2\.js$/, `module.exports = function${unused("HTTP/2")};`],
  [/undici.lib.web.fetch.body\.js$/, `exports.extractBody = function${unused("FormData")};`],
];

export const leaveOutUnused = {
  name: "leave-out-unused",
  setup(bundler) {
    for (const [filter, contents] of STAND_INS) bundler.onLoad({ filter }, () => ({ contents }));
    // commander spawns processes only for subcommands that are programs of their own.
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes("commander") ? { path: "child_process", namespace: "empty" } : undefined,
    );
    bundler.onLoad({ filter: /^/, namespace: "empty" }, () => ({ contents: "module.exports = {};" }));
  },
};
