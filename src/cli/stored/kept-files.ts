import { join } from "node:path";
import type { Clock } from "../../base/clock.ts";
import { fileInMemory, fileOnDisk } from "../../base/kept-file.ts";
import type { KeptFiles } from "../../fleet/read/options.ts";
import type { Options } from "../config/options.ts";
import { thisMachine } from "../setup/machine.ts";
import { storeFolder } from "./connection-files.ts";

/** The accepted problems have a folder of their own, so that it can be a git repository with no token in it. */
export function keptFilesFor(baseUrl: string, { org, demo }: Options, clock: Clock): KeptFiles {
  if (demo) return { accepted: fileInMemory("the demo's memory"), memory: fileInMemory("the demo's memory") };
  const [folder, name] = [storeFolder(thisMachine()), fileNameOf(baseUrl, org)];
  return {
    accepted: fileOnDisk(join(folder, "accepted", `${name}.jsonc`), clock),
    memory: fileOnDisk(join(folder, "memory", `${name}.json`), clock),
  };
}

/**
 * Such as `pulse.example.com_7655@acme`. Users' files have these names, so the recipe stays. It leaves the scheme out,
 * so that a move to HTTPS loses nothing.
 */
export function fileNameOf(baseUrl: string, org = "default"): string {
  const { host, pathname } = new URL(baseUrl);
  const address = `${host}${pathname.replace(/\/$/, "")}`.replaceAll("/", "+").replace(/[^\w.+%-]/g, "_");
  return org === "default" ? address : `${address}@${org}`;
}
