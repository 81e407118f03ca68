import { Failure, toFailure } from "../../base/failure.ts";
import { asNumber, asObject, asObjects, type JsonObject } from "../../base/json.ts";
import { MINUTE, SECOND } from "../../base/time.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import { withQuery } from "../../pulse/http/route.ts";

/** Pulse allows an address 500 a minute, which the other tools and the user's browser share. */
const REQUESTS_PER_MINUTE = 300;
const MAX_PAGES = 200;
const CONCURRENT_REQUESTS = 6;

export interface Listing<Row> {
  rows: Row[];
  /** The first page's fields other than its rows. */
  head: JsonObject;
  /** Whether Pulse has more pages than were read. */
  truncated: boolean;
}

/** Reads Pulse's monitoring routes, at a pace of its own. */
export class MonitoringApi {
  private sentAt: number[] = [];

  constructor(private readonly client: PulseClient) {}

  /** How many requests may still be made in this minute. */
  get allowance(): number {
    this.sentAt = this.sentAt.filter((time) => Date.now() - time < MINUTE);
    return REQUESTS_PER_MINUTE - this.sentAt.length;
  }

  async get(route: string, query: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    if (this.allowance <= 0) {
      const retryAfterSeconds = Math.ceil(((this.sentAt[0] ?? 0) + MINUTE - Date.now()) / SECOND);
      const message = `The insight tools have used their ${REQUESTS_PER_MINUTE} requests for this minute. Wait ${retryAfterSeconds} s.`;
      throw new Failure("rate_limited", message, { details: { retryAfterSeconds } });
    }
    this.sentAt.push(Date.now());
    try {
      return await this.client.get(withQuery(route, query), { signal });
    } catch (error) {
      const failure = toFailure(error);
      if (isMissingRoute(failure)) throw routeUnavailable(route);
      if (failure.info.status !== 402) throw failure;
      const advice =
        'Pulse\'s licence does not cover that. History of up to 7 days needs none: ask for range "7d" or less.';
      throw new Failure(failure.code, advice, { ...failure.info, advice });
    }
  }

  /** Follows Pulse's paging. Each page is projected as it arrives, so that only what is used stays in memory. */
  async list<Row>(
    route: string,
    query: JsonObject,
    project: (row: JsonObject) => Row,
    signal?: AbortSignal,
  ): Promise<Listing<Row>> {
    const readPage = async (page: number): Promise<{ rows: Row[]; head: JsonObject }> => {
      const { data, ...head } = await this.get(route, { ...query, page }, signal);
      // An answer without the list must not read as an empty list.
      if (data !== null && !Array.isArray(data)) throw routeUnavailable(route);
      return { rows: asObjects(data).map(project), head };
    };
    const first = await readPage(1);
    const pages = asNumber(asObject(first.head.meta).totalPages) ?? 1;
    const later = Array.from({ length: Math.max(0, Math.min(pages, MAX_PAGES) - 1) }, (_, index) => index + 2);
    const rest = await mapConcurrently(later, readPage);
    return { rows: [first, ...rest].flatMap(({ rows }) => rows), head: first.head, truncated: pages > MAX_PAGES };
  }
}

export const TRUNCATED = `Pulse has more than ${MAX_PAGES} pages of this, and the rest were not read.`;

/** Keeps the order of `items`, and starts nothing new after a failure. */
export async function mapConcurrently<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  let next = 0;
  const worker = async (): Promise<void> => {
    try {
      for (let index = next++; index < items.length; index = next++) results[index] = await work(items[index] as Item);
    } catch (error) {
      next = items.length;
      throw error;
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_REQUESTS }, worker));
  return results;
}

function routeUnavailable(route: string): Failure {
  return new Failure(
    "route_unavailable",
    `This Pulse does not serve ${route}, which this tool needs. Update Pulse; 6.3 has it.`,
  );
}
