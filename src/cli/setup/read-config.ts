import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { asObject, type JsonObject } from "../../base/json.ts";
import { readSetting } from "../config/setting-files.ts";
import type { ConfigSource } from "./client-profile.ts";

/** The limit is high because Claude Code keeps its history in its configuration file. */
const MAX_CONFIG_BYTES = 256 * 1024 * 1024;

/** Parses as much of a configuration as it can, and never throws. */
export function parseConfig(text: string, toml: boolean = false): JsonObject {
  try {
    return asObject(toml ? parseToml(text, { integersAsBigInt: "asNeeded" }) : parseJsonc(text));
  } catch {
    return {};
  }
}

/** A file that cannot be read counts as empty, as it does for the client. */
export function readConfig(path: string, toml: boolean = path.endsWith(".toml")): ConfigSource {
  try {
    return { place: path, config: parseConfig(readSetting(path, path, MAX_CONFIG_BYTES), toml) };
  } catch {
    return { place: path, config: {} };
  }
}
