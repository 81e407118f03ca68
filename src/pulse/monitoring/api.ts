import type * as z from "zod";
import type { Clock } from "../../base/clock.ts";
import { cancelled, Failure, toFailure } from "../../base/failure.ts";
import type { JsonObject } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { SECOND } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { withQuery } from "../http/route.ts";
import { Allowance } from "./allowance.ts";
import { type PagedRoute, parseCounting, type Route } from "./lenient.ts";
import type { Limits, Loss } from "./limits.ts";
import { type Listing, PagedList } from "./paging.ts";

export type { Limits, Listing, Loss };

/** The routes that Pulse 6.0 lacks, with the version that brought each. */
const FIRST_VERSIONS = new Map([
  ["/api/ai/patrol/attention", "6.1"],
  ["/api/recovery/postures", "6.1"],
  ["/api/runtime/inventory-sources", "6.2"],
]);

/** Reads Pulse's monitoring routes, at a pace of its own. */
export class MonitoringApi {
  readonly allowance: Allowance;

  constructor(
    private readonly client: PulseClient,
    private readonly clock: Clock,
  ) {
    this.allowance = new Allowance(clock);
  }

  /** A caller that waits for the allowance also waits when Pulse itself says to, if its deadline leaves the time. */
  async get<Value>(route: Route<Value>, query: JsonObject, limits: Limits): Promise<Value> {
    const { waitForAllowance, deadline, signal } = limits;
    while (true) {
      try {
        return await this.getOnce(route, query, limits);
      } catch (error) {
        const { retryAfter } = toFailure(error).info;
        const wait = Math.max(SECOND, retryAfter ?? Infinity);
        if (!waitForAllowance || this.clock.monotonic() + wait >= deadline) throw error;
        waitForAllowance(wait / SECOND);
        await this.clock.sleep(wait, signal);
      }
    }
  }

  private async getOnce<Value>({ path, schema }: Route<Value>, query: JsonObject, limits: Limits): Promise<Value> {
    const { signal, deadline } = limits;
    if (signal?.aborted) throw cancelled();
    if (this.clock.monotonic() >= deadline) throw tooSlow();
    await this.allowance.spend(path, limits);
    const timeLeft = Math.max(1, Math.ceil(deadline - this.clock.monotonic()));
    const timeout = Math.min(timeLeft, limits.timeout ?? Infinity, this.client.connection.timeout);
    const { value } = await this.client
      .read({ method: "GET", path: withQuery(path, query) }, { signal, timeout })
      .catch((error) => Promise.reject(explained(toFailure(error), path)));
    const { parsed, losses } = parseCounting(schema, value);
    if (!parsed.success) throw mismatch(path, parsed.error);
    if (losses.rows + losses.times > 0) limits.onLoss?.({ path, ...losses });
    return parsed.data;
  }

  /**
   * Follows Pulse's paging. It throws only if the first page fails; after that, it gives what it has. With `earlier`,
   * it asks only for the pages which that lacks.
   */
  list<Row>(
    route: PagedRoute<Row>,
    query: JsonObject,
    maxPages: number,
    limits: Limits,
    earlier?: Listing<Row>,
  ): Promise<Listing<Row>> {
    return new PagedList(this, route, query, limits).read(maxPages, earlier?.pagesSoFar);
  }
}

export function tooSlow(): Failure {
  return new Failure("timeout", "Pulse was too slow for this to be read in the time that a call has.");
}

function explained(failure: Failure, path: string): Failure {
  if (isMissingRoute(failure)) return routeUnavailable(path);
  if (failure.info.status !== 402) return failure;
  const advice = "Pulse's licence does not cover that. History of up to 7 days needs none.";
  return new Failure(failure.code, advice, { ...failure.info, advice });
}

function routeUnavailable(path: string): Failure {
  const since = FIRST_VERSIONS.get(path);
  const advice = since
    ? `, which came with Pulse ${since}. Update Pulse: --insights is complete from 6.2.`
    : ". Update Pulse (6.3 has it), or check that no proxy keeps it back.";
  return new Failure("route_unavailable", `This Pulse does not serve ${path}${advice}`);
}

/** The route is there, so a newer Pulse would not help. */
function mismatch(path: string, { issues }: z.ZodError): Failure {
  const field = issues[0]?.path.join(".");
  const where = field ? ` at "${clip(field, 40)}"` : "";
  const message = `The answer of ${path} has an unexpected form${where}. Check any proxy, or update pulse-mcp.`;
  return new Failure("unexpected_response", message);
}
