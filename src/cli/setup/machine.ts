import { homedir } from "node:os";
import { join } from "node:path";
import { pasted } from "../config/pasted.ts";

export interface Machine {
  platform: string;
  home: string;
  cwd: string;
  variable(name: string): string | undefined;
}

export function thisMachine(): Machine {
  return {
    platform: process.platform,
    home: homedir(),
    cwd: process.cwd(),
    variable: (name) => pasted(process.env[name]),
  };
}

export function configHome({ home, variable }: Machine): string {
  return variable("XDG_CONFIG_HOME") ?? join(home, ".config");
}

export function appData(machine: Machine): string {
  const { platform, home, variable } = machine;
  if (platform === "win32") return variable("APPDATA") ?? join(home, "AppData", "Roaming");
  return platform === "darwin" ? join(home, "Library", "Application Support") : configHome(machine);
}

/** Where an administrator configures a program for every user. */
export function systemFolder({ platform, variable }: Machine, name: string, nameOnMac: string = name): string {
  if (platform === "win32") return join(variable("ProgramData") ?? "C:\\ProgramData", name);
  return platform === "darwin" ? join("/Library/Application Support", nameOnMac) : join("/etc", name);
}
