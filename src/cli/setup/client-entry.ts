import { asObject, type JsonObject, omit } from "../../base/json.ts";
import type { ClientProfile } from "./client-profile.ts";
import { editJson } from "./edit-json.ts";
import { editToml } from "./edit-toml.ts";

/** The name that Pulse's own instructions use, so that an entry for the Go adapter is replaced. */
export const DEFAULT_NAME = "pulse";

/**
 * Keys of an earlier entry that say how it connected, and may hold its token. Codex rejects its whole
 * configuration for an HTTP key beside `command`. The other keys are the user's, and stay.
 */
const CONNECTION_KEYS = [
  ...["type", "command", "args", "env", "environment", "url", "headers", "auth", "oauth"],
  ...["bearer_token", "bearer_token_env_var", "http_headers", "env_http_headers", "oauth_resource", "scopes"],
  ...["http_headers_helper", "http_headers_helper_env_vars", "headersHelper"],
  ...["httpUrl", "tcp", "authProviderType", "targetAudience", "targetServiceAccount"],
];

export function findEntry({ section }: ClientProfile, config: JsonObject, name: string): JsonObject {
  return asObject(asObject(config[section])[name]);
}

/** The configuration with an entry that runs `command`. Throws if `text` cannot be parsed. */
export function putEntry(client: ClientProfile, text: string, name: string, command: string[]): string {
  return (client.format === "toml" ? editToml : editJson)(text, [client.section, name], (earlier) => ({
    ...client.entry(command, earlier),
    ...omit(earlier, CONNECTION_KEYS),
  }));
}
