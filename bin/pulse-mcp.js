#!/usr/bin/env node
// Old versions of Node must be able to run this file, to be told that they are too old.
const needed = require("../package.json").engines.node.replace(">=", "");
const rank = (version) => version.split(".", 3).reduce((sum, part) => sum * 1000 + Number.parseInt(part, 10), 0);

function refuse(reason) {
  process.stderr.write(`pulse-mcp ${reason}\n`);
  process.exitCode = 1;
}

const launcher = `${__dirname}/../dist/launcher.js`;
if (rank(process.versions.node) < rank(needed)) {
  refuse(`needs Node ${needed} or later, and ${process.execPath} is ${process.versions.node}.`);
} else if (require("node:fs").existsSync(launcher)) {
  require(launcher).launch(__filename);
} else {
  refuse("is not built. Run npm ci in its folder.");
}
