import type { JsonObject } from "../../base/json.ts";
import type { Options } from "../config/options.ts";
import type { Machine } from "./machine.ts";

/** What `setup` knows of one MCP client. */
export interface ClientProfile {
  title: string;
  format: "json" | "jsonc" | "toml";
  configPath(machine: Machine): string;
  /** For an app that runs on Windows even where its user works in WSL: its file, below the Windows user's folder. */
  windowsFile?: string;
  /** The key in its configuration under which MCP servers are listed. */
  section: string;
  /** The keys of an entry that runs `command`. `earlier` is the entry that is there now. */
  entry(command: string[], earlier: JsonObject): JsonObject;
  /** The options that suit this client. Options that the user gives take precedence. */
  options?: Options;
  /** Whether it shows pulse-mcp's questions to its user. This is left out for a client on which that was not tested. */
  elicits?: boolean;
  /** How to make it ask its user before it calls a tool, if that can be set in a file. */
  approval?: {
    /** The file that holds the rules, if that is not the one with the entry. */
    path?(configPath: string, machine: Machine): string;
    edit(text: string, name: string, tools: string[]): string;
  };
  /** Files in a project's folder whose entries win over the user's. */
  projectFiles?: string[];
  /** The project folders that it has been used in. */
  projects?(machine: Machine): string[];
  /** Any other configurations whose entries win. */
  overrides?(machine: Machine): ConfigSource[];
}

/** A configuration, and how to tell a person where it is. */
export interface ConfigSource {
  place: string;
  config: JsonObject;
}

export function stdioEntry([command, ...args]: string[]): JsonObject {
  return { command, args };
}
