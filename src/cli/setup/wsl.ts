// In WSL, a desktop app runs on the Windows side. It does not read Linux's files, and cannot start its programs.
import { userInfo } from "node:os";
import { usageError } from "../cli-error.ts";
import type { ClientProfile } from "./client-profile.ts";
import type { Machine } from "./machine.ts";

/** The WSL distribution that setup runs in, if the client is outside it. */
function distribution({ windowsFile }: ClientProfile, { platform, variable }: Machine): string | undefined {
  return windowsFile && platform === "linux" ? variable("WSL_DISTRO_NAME") : undefined;
}

/** Only the user knows which Windows account runs the client, so the file has to be named. */
export function refuseLinuxFile(client: ClientProfile, machine: Machine): void {
  if (!distribution(client, machine)) return;
  throw usageError(
    `This is WSL, and ${client.title} on Windows does not read ${client.configPath(machine)}. Name the file that it reads, ` +
      `usually with --config-file /mnt/c/Users/NAME/${client.windowsFile}, or install pulse-mcp on Windows and run setup there.`,
  );
}

/** What must come before a Linux command, for the client to be able to start it. */
export function commandPrefix(client: ClientProfile, machine: Machine): string[] {
  const name = distribution(client, machine);
  return name ? ["wsl.exe", "--distribution", name, "--user", userInfo().username, "--exec"] : [];
}
