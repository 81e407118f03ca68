import * as z from "zod";
import type { Failure } from "../base/failure.ts";
import { asObject, asText } from "../base/json.ts";
import { isoSeconds, SECOND } from "../base/time.ts";
import { VERSION } from "../base/version.ts";
import { FEED_STATUS } from "../pulse/events/feed.ts";
import { REJECTED_TOKEN } from "../pulse/manifest/token-status.ts";
import { WITHOUT_INSIGHTS } from "../runtime/settings.ts";
import { type Call, defineTool } from "../runtime/tool.ts";

const CHECK_TIMEOUT = 4 * SECOND;

const output = z.lazy(() =>
  z.object({
    connection: z.enum(["connected", "unauthorized", "unreachable"]),
    baseUrl: z.string(),
    pulseVersion: z.string().nullable().describe("`null` if Pulse does not say."),
    adapterVersion: z.string(),
    scopes: z.array(z.string()).nullable().describe("The token's scopes, or `null` if Pulse does not say."),
    lastError: z
      .object({
        error: z.string().describe("Its [code](#errors)."),
        message: z.string().describe("Its cause and its fix."),
        at: z.string(),
      })
      .nullable()
      .describe("The last failure to talk to Pulse."),
    tools: z.int().describe("How many tools are listed."),
    hiddenTools: z
      .array(z.object({ name: z.string(), reason: z.string() }))
      .describe("The tools that the options or the token's scopes leave out."),
    warnings: z.array(z.string()).describe("Such as the capabilities that were skipped."),
    notice: z.string().optional().describe("Without `--insights`, says what that flag adds."),
    events: FEED_STATUS,
    settings: z
      .object({
        readOnly: z.boolean(),
        toolsets: z.array(z.string()).optional(),
        confirm: z.enum(["ask", "require", "off"]),
        clientApproves: z.array(z.string()).optional(),
        org: z.string().optional(),
        maxResultBytes: z.int().describe("The limit for this client, or 0 for none."),
        insights: z.boolean(),
        revealAddresses: z.boolean(),
      })
      .describe("The [options](options.md) in force."),
  }),
);

type Status = z.output<typeof output>;

export const pulseStatus = defineTool({
  name: "pulse_status",
  title: "Pulse connection status",
  description:
    "Check the connection to Pulse: its version, the token's scopes, hidden tools, the event stream, and the last error with its fix. Says nothing about the fleet's health.",
  buildsOn: [],
  risk: "read",
  input: z.object({}),
  output,
  async run(_args, call) {
    const { runtime, clock, signal } = call;
    const { http, live, feed } = call.pulse;
    const { catalogue, settings } = runtime;
    const reloading = live.load().then(() => true);
    const askingVersion = http.send({ method: "GET", path: "/api/version" }, false, { signal, timeout: CHECK_TIMEOUT });
    const [answered = false, version] = await Promise.all([
      clock.within(reloading, CHECK_TIMEOUT, signal),
      askingVersion.catch(() => undefined),
    ]);
    const body: Status = {
      connection: connectionOf(call, answered),
      baseUrl: http.connection.baseUrl,
      pulseVersion: asText(asObject(version?.value).version) ?? null,
      adapterVersion: VERSION,
      scopes: live.token.scopes ?? null,
      lastError: lastError(call, answered),
      tools: catalogue.listed.size,
      hiddenTools: [...catalogue.hidden].map(([name, { reason }]) => ({ name, reason })),
      warnings: [...(live.manifest?.warnings ?? []), ...catalogue.warnings],
      notice: settings.insights ? undefined : WITHOUT_INSIGHTS,
      events: feed.status(),
      settings: { ...settings, maxResultBytes: call.budget },
    };
    return { body };
  },
});

function connectionOf({ pulse: { live } }: Call, answered: boolean): Status["connection"] {
  if (!answered || live.failure) return "unreachable";
  return live.token.rejected ? "unauthorized" : "connected";
}

function lastError({ pulse: { http, live }, clock }: Call, answered: boolean): Status["lastError"] {
  const shown = ({ code, message }: Pick<Failure, "code" | "message">, at = clock.now()): Status["lastError"] => ({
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
