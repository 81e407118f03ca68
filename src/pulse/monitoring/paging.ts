// Pulse pages by position and keeps no snapshot. If a row is added or removed between two pages, the rows after it
// shift, and one of them is repeated or skipped.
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
/** Checking where two pages meet costs a request. A longer list is checked only by its totals and for repeats. */
const MAX_PAGES_WITH_SEAMS_CHECKED = 10;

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

interface Page {
  sent: unknown[];
  head: z.output<typeof PAGE>;
}

interface Reader {
  get<Value>(route: Route<Value>, query: JsonObject, limits: Limits): Promise<Value>;
}

/** One pass over a list. */
interface Pass {
  pages: [Page, ...Page[]];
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

  async read(maxPages: number): Promise<Listing<Row>> {
    const first = await this.pass(maxPages, this.limits);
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

  private async page(page: number, limit: number, limits: Limits): Promise<Page> {
    const route = { path: this.route.path, schema: PAGE };
    const head = await this.api.get(route, { ...this.query, limit, page }, limits);
    return { sent: head.data ?? [], head: { ...head, data: [] } };
  }

  private async pass(maxPages: number, limitsOfFirst: Limits): Promise<Pass> {
    const { pageSize } = this.route;
    const first = await this.page(1, pageSize, limitsOfFirst);
    const total = first.head.meta?.total ?? first.sent.length;
    const totalPages = first.head.meta?.totalPages ?? Math.ceil(total / pageSize);
    const later = Array.from({ length: Math.max(0, Math.min(totalPages, maxPages) - 1) }, (_, index) => index + 2);
    let failure: Failure | undefined;
    const rest = await mapConcurrently(later, async (page) => {
      try {
        return failure ? undefined : await this.page(page, pageSize, this.bulk);
      } catch (error) {
        failure ??= toFailure(error);
        return undefined;
      }
    });
    const pages: Pass["pages"] = [first, ...distinct(rest)];
    const isOverLimit = totalPages > maxPages;
    // A list that is cut anyway is not worth reading twice.
    const hasShifted = !failure && !isOverLimit && pages.length > 1 && (await this.hasShifted(pages, total));
    return { pages, total, failure, isOverLimit, hasShifted };
  }

  private async hasShifted(pages: Page[], total: number): Promise<boolean> {
    const totalsDiffer = pages.some(({ head }) => (head.meta?.total ?? total) !== total);
    const keys = pages.flatMap(({ sent }) => distinct(sent.map(keyOf)));
    if (totalsDiffer || new Set(keys).size < keys.length) return true;
    if (this.limits.isQuiet || pages.length > MAX_PAGES_WITH_SEAMS_CHECKED) return false;
    const seams = pages.slice(1).map((_, index) => index + 1);
    return (await mapConcurrently(seams, (seam) => this.hasSeamMoved(pages, seam))).includes(true);
  }

  /**
   * If one row goes and a later one comes, the total stays and nothing is repeated, but a row is skipped. So this
   * asks for a few rows around the start of a page, which must still be those that were read there.
   */
  private async hasSeamMoved(pages: Page[], seam: number): Promise<boolean> {
    const start = seam * this.route.pageSize;
    let size = 3;
    while (start % size === 0) size++;
    const pagesBefore = Math.floor(start / size);
    const probe = await this.page(pagesBefore + 1, size, this.bulk).catch(() => undefined);
    if (probe?.head.meta?.limit !== size) return false;
    const asRead = pages.flatMap(({ sent }) => sent).slice(pagesBefore * size);
    return probe.sent.some((row, index) => keyOf(row) !== keyOf(asRead[index]));
  }

  private toListing(pass: Pass): Listing<Row> {
    const { pages, total, failure } = pass;
    const sent = new Map(pages.flatMap((page) => page.sent).map((row, index) => [keyOf(row) ?? index, row]));
    const results = [...sent.values()].map((row) => parseCounting(this.route.schema, row));
    const rows = results.flatMap(({ parsed }) => (parsed.success ? [parsed.data] : []));
    const loss = { path: this.route.path, rows: 0, times: 0 };
    for (const { losses } of results) {
      loss.rows += losses.rows;
      loss.times += losses.times;
    }
    if (loss.rows + loss.times > 0) this.limits.onLoss?.(loss);
    return { rows, head: pages[0].head, total, cut: this.whyCut(pass, rows.length, sent.size), failure };
  }

  private whyCut(pass: Pass, read: number, sent: number): string | undefined {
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

/** A posture, which its explanation tells from other rows, has no id. But there is only one for each subject. */
function keyOf(row: unknown): string | undefined {
  const { id, subjectResourceId, explanation, rollupId } = asObject(row);
  const key = id ?? rollupId ?? (explanation === undefined ? undefined : subjectResourceId);
  return typeof key === "string" && key !== "" ? key : undefined;
}
