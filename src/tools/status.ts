import type { Failure } from "../base/failure.ts";
import { asObject, asText, type JsonObject } from "../base/json.ts";
import { isoSeconds, SECOND, within } from "../base/time.ts";
import { VERSION } from "../base/version.ts";
import type { EventFeed } from "../pulse/events/feed.ts";
import type { PulseClient } from "../pulse/http/client.ts";
import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import { REJECTED_TOKEN } from "../pulse/manifest/token-status.ts";
import { objectSchema, type Tool } from "./tool.ts";
import type { Toolbox } from "./toolbox.ts";

const CHECK_TIMEOUT = 4 * SECOND;

interface StatusSources {
  client: PulseClient;
  live: LiveManifest;
  feed: EventFeed;
  toolbox: Toolbox;
  /** The options that shape what a model can do. */
  settings: JsonObject;
}

export function statusTool({ client, live, feed, toolbox, settings }: StatusSources): Tool {
  return {
    name: "pulse_status",
    title: "Pulse connection status",
    description:
      "Check the connection to Pulse: its version, the token's scopes, hidden tools, the event stream, and the last error with its fix. Says nothing about the fleet's health.",
    category: "context",
    mode: "read",
    scopes: [],
    inputSchema: objectSchema({}),
    async run(_args, { signal }) {
      const [answered, version] = await Promise.all([
        within(
          live.load().then(() => true),
          CHECK_TIMEOUT,
          signal,
        ),
        client
          .send({ method: "GET", path: "/api/version" }, false, { signal, timeout: CHECK_TIMEOUT })
          .catch(() => undefined),
      ]);
      const reachable = answered === true && !live.failure;
      const body = {
        connection: !reachable ? "unreachable" : live.token.rejected ? "unauthorized" : "connected",
        baseUrl: client.connection.baseUrl,
        pulseVersion: asText(asObject(version?.value).version) ?? null,
        adapterVersion: VERSION,
        scopes: live.token.scopes ?? null,
        lastError: lastError(client, live, answered === true),
        tools: toolbox.listed.size,
        hiddenTools: [...toolbox.hidden].map(([name, { reason }]) => ({ name, reason })),
        warnings: [...(live.manifest?.warnings ?? []), ...toolbox.warnings],
        events: feed.status(),
        settings,
      };
      return { body };
    },
  };
}

function lastError(client: PulseClient, live: LiveManifest, answered: boolean): JsonObject | null {
  const shown = ({ code, message }: Pick<Failure, "code" | "message">, at = Date.now()): JsonObject => ({
    error: code,
    message,
    at: isoSeconds(at),
  });
  if (live.failure) return shown(live.failure);
  if (!answered)
    return shown({
      code: "timeout",
      message: "Pulse did not answer within 4 s. Check that it is running, and --base-url.",
    });
  if (live.token.rejected) return shown({ code: "unauthorized", message: REJECTED_TOKEN });
  return client.lastFailure ? shown(client.lastFailure.failure, client.lastFailure.at) : null;
}
