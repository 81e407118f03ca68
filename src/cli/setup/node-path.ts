import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** Where each manager keeps a version, and the link or shim that it keeps current. */
const STABLE_PATHS: [versioned: RegExp, stable: string][] = [
  [/\/Cellar\/([^/]+)\/[^/]+\//, "/opt/$1/"], // Homebrew
  [/\/installs\/node\/[^/]+\//, "/installs/node/latest/"], // mise
  [/\/installs\/node\/(\d+)\.[^/]+\//, "/installs/node/$1/"],
  [/\/node-versions\/[^/]+\/installation\//, "/aliases/default/"], // fnm
  [/\/versions\/node\/[^/]+\//, "/current/"], // nvm, with NVM_SYMLINK_CURRENT
  [/\/(snap\/node|apps\/nodejs[^/]*)\/[^/]+\//, "/$1/current/"], // Snap, Scoop
  [/\/tools\/image\/node\/[^/]+\/(bin\/)?/, "/bin/"], // Volta
  [/\/(installs\/nodejs|versions)\/[^/]+\/bin\//, "/shims/"], // asdf, nodenv
];
/** fnm's folder for one shell is gone with that shell. */
const PASSING = /\d\.\d+\.\d|fnm_multishells/;
const TRIAL_TIMEOUT = 10_000;

/** A path to Node that an upgrade leaves working, if there is one that runs `script`; else this Node's own. */
export function nodePath(script: string): string {
  const own = process.execPath.replaceAll("\\", "/");
  const managed = STABLE_PATHS.filter(([versioned]) => versioned.test(own)).map((rule) => join(own.replace(...rule)));
  const links = endsWithUpgrade(own) ? linksOnPath() : [];
  return [...managed, ...links].find((node) => runs(node, script)) ?? process.execPath;
}

export function endsWithUpgrade(node: string): boolean {
  return PASSING.test(node);
}

/** As Nix and nvm for Windows keep them. */
function linksOnPath(): string[] {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, basename(process.execPath)))
    .filter((link) => isAbsolute(link) && !endsWithUpgrade(link) && existsSync(link))
    .filter((link) => realpathSync(link) === realpathSync(process.execPath));
}

/** Tried as a desktop client would start it: a link may lead to an old Node, and a shim may need the shell's PATH. */
function runs(node: string, script: string): boolean {
  const env = { HOME: homedir(), PATH: "/usr/bin:/bin" };
  const options = { env, cwd: homedir(), stdio: "ignore", timeout: TRIAL_TIMEOUT } as const;
  return spawnSync(node, [script, "--version"], options).status === 0;
}
