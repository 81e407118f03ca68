// Bundles src/ into dist/. Serving loads launcher.js and main.js; the others load on demand.
// With --readable the code is not minified, for profiling.
import crypto from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { leaveOutUnused } from "./lib/leave-out-unused.mjs";
import { thirdPartyLicences } from "./lib/licences.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const ON_DEMAND = {
  demo: "src/demo/index.ts",
  socks: "src/pulse/http/socks/index.ts",
  views: "src/views/index.ts",
};
/** The launcher compiles these itself, through the code cache, and calls each as a function. */
const CACHED = {
  main: "src/cli/main.ts",
  stateless: "src/mcp/stateless/sdk/index.ts",
};

/** No other bundle imports these. */
const STANDALONE = {
  launcher: "src/cli/launch/launcher.ts",
  installer: "src/cli/installer-support.ts",
};

const loadOnDemand = {
  name: "load-on-demand",
  setup(bundler) {
    bundler.onResolve({ filter: /index\.ts$/ }, ({ path, resolveDir, kind }) => {
      const [name] =
        Object.entries({ ...ON_DEMAND, ...CACHED }).find(
          ([, entry]) => resolve(root, entry) === resolve(resolveDir, path),
        ) ?? [];
      return name && kind === "dynamic-import" ? { path: `./${name}.js`, external: true } : undefined;
    });
  },
};

/** Elsewhere most schemas are used during start-up, and postponing those only costs time. */
const WITH_LAZY_SCHEMAS = [
  ...["src/fleet", "src/report", "src/pulse/monitoring", "src/tools/insights"],
  "node_modules/@modelcontextprotocol/sdk/dist/esm/types.js",
].map((path) => join(root, path));

const chooseZod = {
  name: "choose-zod",
  setup(bundler) {
    bundler.onResolve({ filter: /^zod(\/v4)?$/ }, ({ path, importer, kind, resolveDir }) => {
      if (WITH_LAZY_SCHEMAS.some((start) => importer.startsWith(start)))
        return { path: join(root, "scripts", "lib", "lazy-zod.mjs") };
      // The SDK's `zod/v4` only re-exports `zod`. Through that detour, esbuild would let the SDK run before zod is ready.
      return path === "zod" ? undefined : bundler.resolve("zod", { kind, resolveDir });
    });
  },
};

// Loading node:crypto takes a few percent of start-up, which hashes nothing. Its getters here load it on first use.
const lazyCrypto = {
  name: "lazy-crypto",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:crypto$/ }, ({ namespace }) =>
      namespace === "lazy" ? undefined : { path: "crypto", namespace: "lazy" },
    );
    bundler.onLoad({ filter: /^/, namespace: "lazy" }, () => ({
      contents: `for (const name of ${JSON.stringify(Object.keys(crypto))})
        Object.defineProperty(exports, name, { enumerable: true, get: () => require("node:crypto")[name] });`,
    }));
  },
};

const common = {
  absWorkingDir: root,
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20.18",
  format: "cjs",
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  minify: !process.argv.includes("--readable"),
  legalComments: "none",
  metafile: true,
  write: false,
  plugins: [loadOnDemand, chooseZod, lazyCrypto, leaveOutUnused],
};
// The script of the views' page. It becomes a string in views.js.
const app = await build({
  ...common,
  entryPoints: ["src/views/app/main.tsx"],
  platform: "browser",
  target: "es2022",
  format: "esm",
  loader: { ".css": "text" },
  plugins: [],
});
const results = await Promise.all([
  build({
    ...common,
    entryPoints: { ...ON_DEMAND, ...STANDALONE },
    define: {
      APP_SCRIPT: JSON.stringify(app.outputFiles[0].text),
      CACHED_BUNDLES: JSON.stringify(Object.keys(CACHED).map((name) => `./${name}.js`)),
    },
  }),
  build({
    ...common,
    entryPoints: CACHED,
    banner: { js: "(function(module,exports,require){" },
    footer: { js: "})" },
  }),
]);

// esbuild escapes strings, but not regular expressions.
for (const { path, text } of common.minify ? results[1].outputFiles : [])
  if (/\P{ASCII}/u.test(text)) throw new Error(`${path} must be ASCII: escape the character`);

const inputs = [app, ...results].flatMap(({ metafile }) => Object.keys(metafile.inputs));
const files = [
  ...results.flatMap(({ outputFiles }) => outputFiles),
  { path: join(root, "dist", "THIRD-PARTY-LICENSES.txt"), text: thirdPartyLicences(root, inputs) },
];
mkdirSync(join(root, "dist"), { recursive: true });
for (const { path, text } of files) {
  // A client may start the adapter during a build.
  writeFileSync(`${path}.${process.pid}`, text);
  renameSync(`${path}.${process.pid}`, path);
}
// Remove what an interrupted build left, and bundles that are no longer built.
// A file that is only seconds old may belong to a build that is still running.
const written = new Set(files.map(({ path }) => path));
for (const name of readdirSync(join(root, "dist")).filter((each) => /\.(\d+|js)$/.test(each))) {
  const path = join(root, "dist", name);
  if (written.has(path)) continue;
  if (Date.now() - statSync(path, { throwIfNoEntry: false })?.mtimeMs > 10_000) rmSync(path, { force: true });
}
