#!/usr/bin/env node
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const launcher = join(__dirname, "..", "dist", "launcher.js");
if (existsSync(launcher)) {
  require(launcher).launch(__filename);
} else {
  process.stderr.write("pulse-mcp is not built. Run npm ci in its folder.\n");
  process.exitCode = 1;
}
