// The part of installing that is the same everywhere. install-mcp.sh and install-mcp.ps1 run it:
//   node install.js checkout FOLDER
//   node install.js release FOLDER ARCHIVE PUBLIC_KEY
// A release's installers carry a copy of this file, so it uses nothing but Node.
const { execFileSync } = require("node:child_process");
const crypto = require("node:crypto");
const fs = require("node:fs");
const { homedir } = require("node:os");
const path = require("node:path");

const WINDOWS = process.platform === "win32";
const PROGRAM_FILES = ["bin", "dist", "package.json", "LICENSE"];

function buildCheckout(folder) {
  const { version } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const wanted = process.env.PULSE_MCP_VERSION || "latest";
  if (wanted !== "latest" && wanted.replace(/^v/, "") !== version) {
    throw new Error(
      `this checkout is version ${version}, not the one in PULSE_MCP_VERSION. Check that one out, or unset it`,
    );
  }
  execFileSync(process.execPath, [path.join(folder, "scripts", "ready.mjs")], { stdio: "inherit" });
  return folder;
}

function unpackRelease(folder, archive, publicKey) {
  const read = (name) => fs.readFileSync(path.join(folder, name));
  const key = crypto.createPublicKey({ key: Buffer.from(publicKey, "base64"), format: "der", type: "spki" });
  const checksums = read("checksums.txt");
  if (!crypto.verify(null, checksums, key, read("checksums.txt.sig"))) {
    throw new Error("the signature of checksums.txt does not match the pinned key");
  }
  const digest = crypto.createHash("sha256").update(read(archive)).digest("hex");
  if (!checksums.toString().split("\n").includes(`${digest}  ${archive}`)) {
    throw new Error(`the checksum of ${archive} is not the one in checksums.txt`);
  }
  execFileSync("tar", ["-xzf", archive], { cwd: folder });
  return path.join(folder, "package");
}

/** It names this Node in full, because desktop clients start programs with a bare PATH. */
function launcher(node, script) {
  if (WINDOWS) return `@"${node.replaceAll("%", "%%")}" "%~dp0pulse-mcp-lib\\bin\\pulse-mcp.js" %*\r\n`;
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return `#!/bin/sh\nnode=${quoted(node)}\n[ -x "$node" ] || node=node\nexec "$node" ${quoted(script)} "$@"\n`;
}

/** The new copy is tried before it replaces the old, and its path stays the same for the clients that name it. */
function install(source) {
  const fallback = WINDOWS
    ? path.join(process.env.LOCALAPPDATA || homedir(), "pulse-mcp", "bin")
    : path.join(homedir(), ".local", "bin");
  const binDir = path.resolve((process.env.PULSE_MCP_BIN_DIR || fallback).replace(/^~(?=[/\\]|$)/, () => homedir()));
  const library = path.join(binDir, "pulse-mcp-lib");
  const command = path.join(binDir, WINDOWS ? "pulse-mcp.cmd" : "pulse-mcp");
  fs.mkdirSync(binDir, { recursive: true });
  const { nodePath, removeLeftovers } = require(path.resolve(source, "dist", "installer.js"));
  removeLeftovers(binDir);
  // What follows takes a moment, and must not stop between two renames.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  const staging = `${library}.pulse-mcp-${process.pid}.tmp`;
  fs.mkdirSync(staging, { mode: 0o700 });
  const [fresh, earlier, freshCommand] = ["new", "old", "command"].map((name) => path.join(staging, name));
  try {
    for (const name of PROGRAM_FILES) fs.cpSync(path.join(source, name), path.join(fresh, name), { recursive: true });
    const version = execFileSync(process.execPath, [path.join(fresh, "bin", "pulse-mcp.js"), "--version"], {
      encoding: "utf8",
    });
    const node = nodePath(path.join(fresh, "bin", "pulse-mcp.js"));
    fs.writeFileSync(freshCommand, launcher(node, path.join(library, "bin", "pulse-mcp.js")), { mode: 0o755 });
    if (fs.existsSync(library)) fs.renameSync(library, earlier);
    fs.renameSync(fresh, library);
    if (fs.existsSync(command) && !fs.readFileSync(command).includes("pulse-mcp-lib")) {
      let backup = `${command}.bak`;
      for (let number = 2; fs.existsSync(backup); number++) backup = `${command}.${number}.bak`;
      fs.copyFileSync(command, backup);
      console.log(`Another program was at ${command}. It is kept as ${backup}`);
    }
    fs.renameSync(freshCommand, command);
    console.log(`Installed pulse-mcp ${version.trim()} as ${command}`);
  } finally {
    if (fs.existsSync(earlier) && !fs.existsSync(library)) fs.renameSync(earlier, library);
    fs.rmSync(staging, { recursive: true, force: true });
  }
  if (!(process.env.PATH || "").split(path.delimiter).includes(binDir))
    console.log(`Add ${binDir} to your PATH to run it by name.`);
  console.log("Next, run pulse-mcp setup. It asks for your MCP client, and for the address and token of Pulse.");
}

try {
  const [mode, ...operands] = process.argv.slice(2);
  install(mode === "release" ? unpackRelease(...operands) : buildCheckout(...operands));
} catch (error) {
  console.error(`install-mcp: ${error.message}. Nothing was installed.`);
  process.exitCode = 1;
}
