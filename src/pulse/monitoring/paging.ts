// Pulse pages by position and keeps no snapshot. If a row is added or removed between two pages, the rows after it
// shift, and one of them is repeated or skipped. If another row comes or goes too, not even the total shows that. So
// each page is asked for at a size that makes it overlap the one before, and the two must agree on the rows they share.
import * as z from "zod";
import { mapConcurrently } from "../../base/concurrently.ts";
import { cancelled, type Failure, toFailure } from "../../base/failure.ts";
import { asObject, type JsonObject } from "../../base/json.ts";
import { distinct } from "../../base/lists.ts";
import { number, type PagedRoute, parseCounting, part, type Route } from "./lenient.ts";
import type { Limits } from "./limits.ts";

const PAGE = z.looseObject({
  data: z.array(z.unknown()).nullable(),
  meta: part({ total: number, totalPages: number, limit: number }),
});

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
  /** Kept only if a rate limit ended it, so that a later read can go on from there. */
  pagesSoFar?: Page<Row>[] | undefined;
}

/** The part of a list that one request asks for. */
interface Span {
  page: number;
  limit: number;
}

interface Page<Row> extends Span {
  /** The position of its first row in the whole list. */
  start: number;
  sent: Sent<Row>[];
  head: z.output<typeof PAGE>;
}

/** A row is parsed as soon as its page arrives, while Pulse is still working on the next. */
interface Sent<Row> extends ReturnType<typeof parseCounting<Row>> {
  key: string | undefined;
}

interface Reader {
  get<Value>(route: Route<Value>, query: JsonObject, limits: Limits): Promise<Value>;
}

/** One pass over a list. */
interface Pass<Row> {
  pages: [Page<Row>, ...Page<Row>[]];
  total: number;
  failure: Failure | undefined;
  isOverLimit: boolean;
  hasShifted: boolean;
}

/** Reads one paged list, and reads it once more if it shifted meanwhile. */
export class PagedList<Row> {
  constructor(
    private readonly api: Reader,
    private readonly route: PagedRoute<Row>,
    private readonly query: JsonObject,
    private readonly limits: Limits,
  ) {}

  async read(maxPages: number, known: Page<Row>[] = []): Promise<Listing<Row>> {
    const first = await this.pass(maxPages, this.limits, known);
    const again = first.hasShifted ? await this.pass(maxPages, this.bulk).catch(() => undefined) : undefined;
    if (this.limits.signal?.aborted) throw cancelled();
    if (!again) return this.toListing(first);
    if (!again.hasShifted && !again.failure) return this.toListing(again);
    // What one pass skipped, the other may have.
    return this.toListing({ ...again, pages: [...first.pages, ...again.pages], hasShifted: true });
  }

  private get bulk(): Limits {
    return { ...this.limits, bulk: true };
  }

  private async page({ page, limit }: Span, limits: Limits): Promise<Page<Row>> {
    const route = { path: this.route.path, schema: PAGE };
    const head = await this.api.get(route, { ...this.query, limit, page }, limits);
    const sent = (head.data ?? []).map((row) => ({ key: keyOf(row), ...parseCounting(this.route.schema, row) }));
    return { page, limit, start: (page - 1) * limit, sent, head: { ...head, data: [] } };
  }

  private async pass(maxPages: number, limitsOfFirst: Limits, known: Page<Row>[] = []): Promise<Pass<Row>> {
    const first = known[0] ?? (await this.page({ page: 1, limit: this.route.pageSize }, limitsOfFirst));
    const { meta } = first.head;
    // Pulse may allow fewer rows on a page than were asked for.
    const pageSize = meta?.limit && meta.limit >= 1 ? Math.min(meta.limit, this.route.pageSize) : this.route.pageSize;
    const total = meta?.total ?? first.sent.length;
    const totalPages = meta?.totalPages ?? Math.ceil(total / pageSize);
    const isOverLimit = totalPages > maxPages;
    // A list that is cut anyway is not worth checking.
    const later =
      isOverLimit || total > (this.route.maxRowsWithOverlap ?? Infinity)
        ? Array.from({ length: Math.min(totalPages, maxPages) - 1 }, (_, index) => ({
            page: index + 2,
            limit: pageSize,
          }))
        : overlappingSpans(Math.min(meta?.total ?? Infinity, totalPages * pageSize), pageSize);
    let failure: Failure | undefined;
    const rest = await mapConcurrently(later, async (span) => {
      try {
        const atHand = known.find(({ page, limit }) => page === span.page && limit === span.limit);
        return atHand ?? (failure ? undefined : await this.page(span, this.bulk));
      } catch (error) {
        failure ??= toFailure(error);
        return undefined;
      }
    });
    const pages: Pass<Row>["pages"] = [first, ...distinct(rest)];
    return { pages, total, failure, isOverLimit, hasShifted: !failure && !isOverLimit && disagree(pages, total) };
  }

  private toListing(pass: Pass<Row>): Listing<Row> {
    const { pages, total, failure } = pass;
    const sent = new Map(pages.flatMap(placedRows).map(({ row, position }) => [row.key ?? position, row]));
    const results = [...sent.values()];
    const rows = results.flatMap(({ parsed }) => (parsed.success ? [parsed.data] : []));
    const loss = { path: this.route.path, rows: 0, times: 0 };
    for (const { losses } of results) {
      loss.rows += losses.rows;
      loss.times += losses.times;
    }
    if (loss.rows + loss.times > 0) this.limits.onLoss?.(loss);
    const pagesSoFar = failure?.info.retryAfter !== undefined && !pass.hasShifted ? pages : undefined;
    return { rows, head: pages[0].head, total, cut: this.whyCut(pass, rows.length, sent.size), failure, pagesSoFar };
  }

  private whyCut(pass: Pass<Row>, read: number, sent: number): string | undefined {
    const { pages, total, failure, isOverLimit, hasShifted } = pass;
    if (hasShifted) return "The list changed while it was read, so a row may be missing. Ask again.";
    const count = `Only ${read} of ${Math.max(total, sent)} were read.`;
    if (failure) return `${count} ${failure.message}`;
    if (isOverLimit) return `${count} That is the limit.`;
    if (read < sent) return `${count} Pulse sent ${sent - read} in a form that could not be read.`;
    if (read < total) return `${count} Pulse did not send the rest.`;
    const { meta } = pages[0].head;
    const mayGoOn = meta?.total === undefined && !meta?.totalPages && pages[0].sent.length === this.route.pageSize;
    return mayGoOn ? `Only ${read} were read: Pulse did not say how many there are.` : undefined;
  }
}

/** The fewest requests after the first page that cover `total` rows, if each must repeat a row of the one before. */
function overlappingSpans(total: number, pageSize: number): Span[] {
  const spans: Span[] = [];
  for (let covered = pageSize; covered < total; ) {
    // Pages of one or two rows cannot overlap and still get further, so those only adjoin.
    let best = { page: Math.floor(covered / pageSize) + 1, limit: pageSize };
    let reach = covered;
    for (let limit = pageSize; limit > 0; limit--) {
      const page = Math.ceil(covered / limit);
      if (page * limit > reach) [best, reach] = [{ page, limit }, page * limit];
    }
    spans.push(best);
    covered = best.page * best.limit;
  }
  return spans;
}

function placedRows<Row>({ start, sent }: Page<Row>): { row: Sent<Row>; position: number }[] {
  return sent.map((row, index) => ({ row, position: start + index }));
}

/** Whether the pages differ on the total, on which row is at a position, or on where a row is. */
function disagree(pages: Page<unknown>[], total: number): boolean {
  if (pages.length === 1) return false;
  if (pages.some(({ head }) => (head.meta?.total ?? total) !== total)) return true;
  const keyAt = new Map<number, string | undefined>();
  for (const { row, position } of pages.flatMap(placedRows)) {
    if (keyAt.has(position) && keyAt.get(position) !== row.key) return true;
    keyAt.set(position, row.key);
  }
  const keys = [...keyAt.values()].filter((key) => key !== undefined);
  return new Set(keys).size < keys.length;
}

/** A posture, which its explanation tells from other rows, has no id. But there is only one for each subject. */
function keyOf(row: unknown): string | undefined {
  const { id, subjectResourceId, explanation, rollupId } = asObject(row);
  const key = id ?? rollupId ?? (explanation === undefined ? undefined : subjectResourceId);
  return typeof key === "string" && key !== "" ? key : undefined;
}
