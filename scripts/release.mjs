// npm run release -- --key FILE --url URL [--out FOLDER]
import { execSync } from "node:child_process";
import { createHash, createPrivateKey, createPublicKey, sign } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { zipSync } from "fflate";
import { mcpbManifest } from "./lib/mcpb-manifest.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path));
const project = JSON.parse(read("package.json"));
const program = new Command("npm run release --")
  .requiredOption("--key <file>", "Ed25519 private key; make one with: openssl genpkey -algorithm ed25519 -out key.pem")
  .requiredOption("--url <url>", "the folder that the files will be downloaded from; {version} stands for the version")
  .option("--out <folder>", "where to write them", join(root, "release"))
  .parse();
const options = program.opts();
// npm runs scripts in the project's root, not where the user stands.
const fromUser = (path) => resolve(process.env.INIT_CWD ?? ".", path);

function signingKey() {
  try {
    const key = createPrivateKey(readFileSync(fromUser(options.key)));
    if (key.asymmetricKeyType === "ed25519") return key;
    throw new Error(`it is ${key.asymmetricKeyType}`);
  } catch (error) {
    program.error(`--key must be an Ed25519 private key in PEM (${error.message}). See --help.`);
  }
}

/** It goes between quotes in two shells, so it may hold nothing that either would act on. */
function downloadUrl() {
  const [, origin, path = ""] =
    /^(https:\/\/[\w.:-]+|http:\/\/(?:127\.0\.0\.1|localhost)(?::\d+)?)(\/[\w./~%+@{}-]*)?$/.exec(options.url) ?? [];
  if (!origin) program.error("--url must be an https address with no query and no credentials.");
  return origin + path.replaceAll(project.version, "{version}").replace(/\/+$/, "");
}

function pinnedInstaller(name, pins) {
  const text = read(name)
    .toString()
    .replace(/(RELEASE_\w+)=''/g, (_, pin) => `${pin}='${pins[pin]}'`);
  return text.replace("// install.js\n", () => read("scripts/install.js").toString());
}

function desktopExtension() {
  const paths = [
    "package.json",
    "LICENSE",
    "bin/pulse-mcp.js",
    ...readdirSync(join(root, "dist")).map((name) => `dist/${name}`),
  ];
  const manifest = Buffer.from(JSON.stringify(mcpbManifest(project), null, 2));
  return zipSync({ "manifest.json": manifest, ...Object.fromEntries(paths.map((path) => [path, read(path)])) });
}

const key = signingKey();
const pins = {
  RELEASE_URL: downloadUrl(),
  RELEASE_KEY: createPublicKey(key).export({ format: "der", type: "spki" }).toString("base64"),
  RELEASE_VERSION: project.version,
};
const out = fromUser(options.out);
mkdirSync(out, { recursive: true });
execSync("npm pack --ignore-scripts --silent", {
  cwd: root,
  env: { ...process.env, npm_config_pack_destination: out },
});

const archive = `pulse-mcp-${project.version}.tgz`;
const assets = Object.entries({
  [archive]: readFileSync(join(out, archive)),
  [`pulse-mcp-${project.version}.mcpb`]: desktopExtension(),
  "THIRD-PARTY-LICENSES.txt": read("dist/THIRD-PARTY-LICENSES.txt"),
  "install-mcp.sh": pinnedInstaller("install-mcp.sh", pins),
  "install-mcp.ps1": pinnedInstaller("install-mcp.ps1", pins),
});
const checksums = assets
  .map(([name, content]) => `${createHash("sha256").update(content).digest("hex")}  ${name}\n`)
  .join("");
for (const [name, content] of [
  ...assets,
  ["checksums.txt", checksums],
  ["checksums.txt.sig", sign(null, Buffer.from(checksums), key)],
]) {
  writeFileSync(join(out, name), content, { mode: name.endsWith(".sh") ? 0o755 : 0o644 });
  console.log(join(out, name));
}
