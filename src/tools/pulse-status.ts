import * as z from "zod";
import type { Failure } from "../base/failure.ts";
import { asObject, asText, type JsonObject } from "../base/json.ts";
import { isoSeconds, SECOND } from "../base/time.ts";
import { VERSION } from "../base/version.ts";
import { REJECTED_TOKEN } from "../pulse/manifest/token-status.ts";
import { type Call, defineTool } from "../runtime/tool.ts";

const CHECK_TIMEOUT = 4 * SECOND;

export const pulseStatus = defineTool({
  name: "pulse_status",
  title: "Pulse connection status",
  description:
    "Check the connection to Pulse: its version, the token's scopes, hidden tools, the event stream, and the last error with its fix. Says nothing about the fleet's health.",
  buildsOn: [],
  risk: "read",
  input: z.object({}),
  async run(_args, call) {
    const { runtime, clock, signal } = call;
    const { http, live, feed } = call.pulse;
    const { catalogue, settings } = runtime;
    const [answered = false, version] = await Promise.all([
      clock.within(
        live.load().then(() => true),
        CHECK_TIMEOUT,
        signal,
      ),
      http
        .send({ method: "GET", path: "/api/version" }, false, { signal, timeout: CHECK_TIMEOUT })
        .catch(() => undefined),
    ]);
    const body = {
      connection: !answered || live.failure ? "unreachable" : live.token.rejected ? "unauthorized" : "connected",
      baseUrl: http.connection.baseUrl,
      pulseVersion: asText(asObject(version?.value).version) ?? null,
      adapterVersion: VERSION,
      scopes: live.token.scopes ?? null,
      lastError: lastError(call, answered),
      tools: catalogue.listed.size,
      hiddenTools: [...catalogue.hidden].map(([name, { reason }]) => ({ name, reason })),
      warnings: [...(live.manifest?.warnings ?? []), ...catalogue.warnings],
      events: feed.status(),
      settings: { ...settings, maxResultBytes: call.budget },
    };
    return { body };
  },
});

function lastError({ pulse: { http, live }, clock }: Call, answered: boolean): JsonObject | null {
  const shown = ({ code, message }: Pick<Failure, "code" | "message">, at = clock.now()): JsonObject => ({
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
  return http.lastFailure ? shown(http.lastFailure.failure, http.lastFailure.at) : null;
}
