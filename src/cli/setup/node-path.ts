import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** For each version manager: the path of one version of Node, and the link or shim that survives an upgrade. */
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
/** Matches paths that do not last: those with a version number, and the folder that fnm makes for a single shell. */
const PASSING = /\d\.\d+\.\d|fnm_multishells/;
const TRIAL_TIMEOUT = 10_000;

/**
 * Finds a path to Node that survives an upgrade and can run `script`. If there is none, it returns this Node's path.
 */
export function nodePath(script: string): string {
  const own = process.execPath.replaceAll("\\", "/");
  const managed = STABLE_PATHS.filter(([versioned]) => versioned.test(own)).map((rule) => join(own.replace(...rule)));
  const links = endsWithUpgrade(own) ? linksOnPath() : [];
  return [...managed, ...links].find((node) => runs(node, script)) ?? process.execPath;
}

export function endsWithUpgrade(node: string): boolean {
  return PASSING.test(node);
}

/** Finds links to this Node on the PATH, such as Nix and nvm for Windows keep. */
function linksOnPath(): string[] {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, basename(process.execPath)))
    .filter((link) => isAbsolute(link) && !endsWithUpgrade(link) && existsSync(link))
    .filter((link) => realpathSync(link) === realpathSync(process.execPath));
}

/**
 * Tries a Node with the bare environment of a desktop client. A link may lead to a Node that is too old, and a shim may
 * work only with the shell's PATH.
 */
function runs(node: string, script: string): boolean {
  const env = { HOME: homedir(), PATH: "/usr/bin:/bin" };
  const options = { env, cwd: homedir(), stdio: "ignore", timeout: TRIAL_TIMEOUT } as const;
  return spawnSync(node, [script, "--version"], options).status === 0;
}
