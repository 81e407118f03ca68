import { Failure, toFailure } from "../../base/failure.ts";
import { DAY, MINUTE, SECOND } from "../../base/time.ts";
import { PulseClient } from "../http/client.ts";
import { headerOf } from "../http/exchange.ts";
import { isMissingRoute } from "../http/response.ts";
import { MANIFEST_PATH, type Manifest } from "./manifest.ts";
import { parseManifest } from "./parse-manifest.ts";

const DEFAULT_MAX_AGE = 5 * MINUTE;
const MAX_PARENT_PATHS = 4;

export async function fetchManifest(client: PulseClient): Promise<{ manifest: Manifest; maxAge: number }> {
  try {
    return await fetchFrom(client);
  } catch (error) {
    const failure = toFailure(error);
    if (!isMissingRoute(failure)) throw failure;
    const base = await findBaseAbove(client);
    const fix = base
      ? `Pulse's API is not under that path. Use --base-url ${base}`
      : `${failure.message} Pulse serves ${MANIFEST_PATH} from version 6 on.`;
    throw new Failure(failure.code, `No manifest at ${client.connection.baseUrl}. ${fix}`, { cause: failure });
  }
}

async function fetchFrom(client: PulseClient): Promise<{ manifest: Manifest; maxAge: number }> {
  const reply = await client.send({ method: "GET", path: MANIFEST_PATH }, false, {});
  const manifest = parseManifest(reply.value);
  if (!manifest) {
    throw new Failure(
      "unexpected_response",
      `${MANIFEST_PATH} lists no capabilities. Check that --base-url is Pulse's address.`,
    );
  }
  const seconds = Number(/max-age=(\d+)/.exec(headerOf(reply, "cache-control") ?? "")?.[1]);
  return { manifest, maxAge: seconds > 0 ? Math.min(seconds * SECOND, DAY) : DEFAULT_MAX_AGE };
}

/**
 * Looks for Pulse at the parent paths, in case the user gave the address of one of its pages. No secret is sent,
 * because another service may live there.
 */
async function findBaseAbove({ connection, clock }: PulseClient): Promise<string | undefined> {
  const { origin, pathname } = new URL(connection.baseUrl);
  const segments = pathname.split("/").filter(Boolean);
  for (let kept = Math.min(segments.length, MAX_PARENT_PATHS) - 1; kept >= 0; kept--) {
    const baseUrl = [origin, ...segments.slice(0, kept)].join("/");
    const anonymous = new PulseClient({ ...connection, baseUrl, token: undefined, headers: {} }, clock);
    if (await fetchFrom(anonymous).catch(() => undefined)) return baseUrl;
  }
  return undefined;
}
