import { join } from "node:path";
import { scratchFolder } from "./files.ts";

/**
 * The environment for a program that a test starts, in which it cannot find the connections that the developer's own
 * `setup` stored. Leaving a variable out would not do, because Node then asks the system for the home folder.
 * A test's own choice of a folder is kept. So is an inherited HOME, in which npm has its cache.
 */
export function awayFromHome(env = process.env) {
  const chosen = (name) => (env[name] === process.env[name] ? undefined : env[name]);
  const home = chosen("HOME") ?? scratchFolder();
  return {
    HOME: home,
    USERPROFILE: home,
    ...env,
    XDG_CONFIG_HOME: chosen("XDG_CONFIG_HOME") ?? join(home, ".config"),
    APPDATA: chosen("APPDATA") ?? join(home, "AppData", "Roaming"),
  };
}
