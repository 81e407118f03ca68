import * as z from "zod";
import type { Clock } from "../../base/clock.ts";
import { mapConcurrently } from "../../base/concurrently.ts";
import { cancelled, Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { PulseClient } from "../http/client.ts";
import { isMissingRoute } from "../http/response.ts";
import { withQuery } from "../http/route.ts";
import { number, type PagedRoute, part, type Route, rows } from "./lenient.ts";

/** Pulse allows an address 500 a minute, which the other tools and the user's browser share. */
const REQUESTS_PER_MINUTE = 300;
/** Long lists leave these, so that a question about backups cannot blind the next one about alerts. */
const RESERVE = 30;
const PAGE = z.looseObject({ data: rows(z.unknown()), meta: part({ total: number, totalPages: number }) });

export interface Limits {
  signal: AbortSignal | undefined;
  /** On the monotonic clock. Nothing is asked after it. */
  deadline: number;
  /** It is one of many requests, and may not use the reserve. */
  bulk?: boolean;
}

export interface Listing<Row> {
  rows: Row[];
  /** The first page's fields other than its rows. */
  head: JsonObject;
  /** How many rows Pulse has. */
  total: number;
  /** Why there are fewer than that, if there are. */
  cut: string | undefined;
  /** What ended the reading early. */
  failure: Failure | undefined;
}

/** Reads Pulse's monitoring routes, at a pace of its own. */
export class MonitoringApi {
  private sentAt: number[] = [];

  constructor(
    private readonly client: PulseClient,
    private readonly clock: Clock,
  ) {}

  /** How many requests may still be made in this minute. */
  get allowance(): number {
    const now = this.clock.monotonic();
    this.sentAt = this.sentAt.filter((time) => now - time < MINUTE);
    return REQUESTS_PER_MINUTE - this.sentAt.length;
  }

  async get<Value>(
    { path, schema }: Route<Value>,
    query: JsonObject,
    { signal, deadline, bulk }: Limits,
  ): Promise<Value> {
    if (signal?.aborted) throw cancelled();
    const left = deadline - this.clock.monotonic();
    if (left <= 0) throw tooSlow();
    this.spend(bulk ? RESERVE : 0);
    const timeout = Math.min(Math.ceil(left), this.client.connection.timeout);
    const { value } = await this.client
      .read({ method: "GET", path: withQuery(path, query) }, { signal, timeout })
      .catch((error) => Promise.reject(explained(toFailure(error), path)));
    const parsed = schema.safeParse(value);
    if (!parsed.success) throw routeUnavailable(path);
    return parsed.data;
  }

  /** Follows Pulse's paging. It throws only if the first page fails; after that, it gives what it has. */
  async list<Row>(route: PagedRoute<Row>, query: JsonObject, maxPages: number, limits: Limits): Promise<Listing<Row>> {
    const readPage = async (page: number): Promise<{ rows: Row[]; sent: number; head: z.output<typeof PAGE> }> => {
      const own = page > 1 ? { ...limits, bulk: true } : limits;
      const head = await this.get({ ...route, schema: PAGE }, { ...query, limit: route.pageSize, page }, own);
      const rows = head.data.flatMap((row) => route.schema.safeParse(row).data ?? []);
      return { rows, sent: head.data.length, head: { ...head, data: [] } };
    };
    const first = await readPage(1);
    const { meta } = first.head;
    const total = meta?.total ?? first.sent;
    const totalPages = meta?.totalPages ?? Math.ceil(total / route.pageSize);
    const later = Array.from({ length: Math.max(0, Math.min(totalPages, maxPages) - 1) }, (_, index) => index + 2);
    let failure: Failure | undefined;
    const rest = await mapConcurrently(later, async (page) => {
      try {
        return failure ? [] : (await readPage(page)).rows;
      } catch (error) {
        failure ??= toFailure(error);
        return [];
      }
    });
    if (limits.signal?.aborted) throw cancelled();
    // A list that changes between two pages repeats one row and skips another.
    const read = [...new Map([first.rows, ...rest].flat().map((row) => [asObject(row).id ?? row, row])).values()];
    const mayGoOn = meta?.total === undefined && !meta?.totalPages && first.sent === route.pageSize;
    const isCut = failure !== undefined || totalPages > maxPages || read.length < total;
    const reason =
      failure?.message ?? (totalPages > maxPages ? "That is the limit." : "The rest changed, or could not be read.");
    const cut = isCut
      ? `Only ${read.length} of ${total} were read. ${reason}`
      : mayGoOn
        ? `Only ${read.length} were read: Pulse did not say how many there are.`
        : undefined;
    return { rows: read, head: first.head, total, cut, failure };
  }

  private spend(reserve: number): void {
    const now = this.clock.monotonic();
    if (this.allowance > reserve) return void this.sentAt.push(now);
    const retryAfterSeconds = Math.ceil(((this.sentAt[0] ?? now) + MINUTE - now) / SECOND);
    const message = `The insight tools have used their ${REQUESTS_PER_MINUTE} requests for this minute. Wait ${retryAfterSeconds} s.`;
    throw new Failure("rate_limited", message, { details: { retryAfterSeconds } });
  }
}

export function tooSlow(): Failure {
  return new Failure("timeout", "Pulse was too slow for this to be read in the time that a call has.");
}

function explained(failure: Failure, path: string): Failure {
  if (isMissingRoute(failure)) return routeUnavailable(path);
  if (failure.info.status !== 402) return failure;
  const advice =
    'Pulse\'s licence does not cover that. History of up to 7 days needs none: ask for range "7d" or less.';
  return new Failure(failure.code, advice, { ...failure.info, advice });
}

function routeUnavailable(path: string): Failure {
  return new Failure("route_unavailable", `This Pulse does not serve ${path}. Update Pulse; 6.3 has it.`);
}
