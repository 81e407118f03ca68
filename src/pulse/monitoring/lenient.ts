// Pulse omits a zero, writes null for an empty list, and changes between releases. So a field of the wrong
// shape reads as absent, and only a row that lacks its identity is unreadable.

import * as z from "zod";
import type { JsonObject } from "../../base/json.ts";
import { asObject, isObject } from "../../base/json.ts";

/** The last moment that can be written with a year of four digits. */
const LAST_TIME = Date.UTC(10_000, 0) - 1;

/** How much of an answer had to be left out. */
export interface Losses {
  rows: number;
  times: number;
}

/** Zod gives a schema no way to tell its caller of what it dropped. Parsing is synchronous, so one tally serves. */
let tally: Losses = { rows: 0, times: 0 };

/** Parses one answer, and counts the rows and times in it that could not be read. */
export function parseCounting<Value>(
  schema: z.ZodType<Value>,
  answer: unknown,
): { parsed: z.ZodSafeParseResult<Value>; losses: Losses } {
  const losses = { rows: 0, times: 0 };
  tally = losses;
  const parsed = schema.safeParse(answer);
  return { parsed, losses: { ...losses } };
}

/** The function behind each lenient schema. A part calls those of its fields itself, which is much faster than zod. */
const readers = new WeakMap<object, (sent: unknown) => unknown>();

function lenient<Value>(read: (sent: unknown) => Value): z.ZodType<Value> {
  const schema = z.transform(read);
  readers.set(schema, read);
  return schema;
}

function numberIn(sent: unknown): number | undefined {
  return typeof sent === "number" ? sent : undefined;
}

export const text = lenient((sent) => (typeof sent === "string" && sent) || undefined);
export const number = lenient(numberIn);
export const flag = lenient((sent) => (typeof sent === "boolean" ? sent : undefined));
/** In milliseconds since the epoch. */
export const time = lenient((sent) => checkedTime(sent, typeof sent === "string" ? Date.parse(sent) : Number.NaN));
/** A time that Pulse sends as a number of milliseconds since the epoch. */
export const epochTime = lenient((sent) => checkedTime(sent, numberIn(sent) ?? Number.NaN));
/** Proxmox's routes give a VMID as a number, and PBS's as text. Zero means a whole job. */
export const vmid = lenient((sent) => (sent && ["number", "string"].includes(typeof sent) ? `${sent}` : undefined));

function checkedTime(sent: unknown, milliseconds: number): number | undefined {
  // Go writes an unset time as the year 1.
  if (!sent || milliseconds <= 0) return undefined;
  if (milliseconds <= LAST_TIME) return milliseconds;
  tally.times++;
  return undefined;
}

/** An item that cannot be read costs only itself. */
function readEach<Item>(item: z.ZodType<Item | undefined>, sent: unknown[]): Item[] {
  const read = readers.get(item) ?? ((each: unknown) => item.safeParse(each).data);
  const items: Item[] = [];
  for (const each of sent) {
    const value = read(each);
    if (value !== undefined) items.push(value as Item);
    else if (each !== "") tally.rows++;
  }
  return items;
}

export function part<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>> | undefined> {
  const fields = Object.entries(shape).map(([name, schema]) => ({ name, read: readers.get(schema) }));
  // A field that is not lenient can make the whole part unreadable, which is left to zod.
  const strict = fields.some(({ read }) => !read) ? z.object(shape) : undefined;
  return lenient((sent) => {
    if (!isObject(sent)) return undefined;
    if (strict) return strict.safeParse(sent).data;
    const known: JsonObject = {};
    for (const { name, read } of fields) {
      const value = read?.(sent[name]);
      if (value !== undefined) known[name] = value;
    }
    return known as z.output<z.ZodObject<Shape>>;
  });
}

export function list<Item>(item: z.ZodType<Item | undefined>): z.ZodType<Item[]> {
  return lenient((sent) => (Array.isArray(sent) ? readEach(item, sent) : []));
}

export type RawPoint = Record<"timestamp" | "value" | "max" | "min", number | undefined>;

/** The points of a series. A chart has a hundred thousand, and a schema for each would cost more than the request. */
export const points = lenient((sent) => (Array.isArray(sent) ? sent.map(toRawPoint) : []));

function toRawPoint(sent: unknown): RawPoint {
  if (!isObject(sent)) tally.rows++;
  const { timestamp, value, max, min } = asObject(sent);
  return {
    timestamp: checkedTime(timestamp, numberIn(timestamp) ?? Number.NaN),
    value: numberIn(value),
    max: numberIn(max),
    min: numberIn(min),
  };
}

export function dictionary<Item>(item: z.ZodType<Item>): z.ZodType<Record<string, Item>> {
  const record = z.record(z.string(), item);
  return lenient((sent) => (isObject(sent) && record.safeParse(sent).data) || {});
}

/** The list that a route exists to give. An answer without it must not read as an empty list. */
export function rows<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z
    .array(z.unknown())
    .nullable()
    .transform((sent) => readEach(item, sent ?? []));
}

/** A route, and what its answer means. For a paged route, `schema` is that of one row. */
export interface Route<Value> {
  path: string;
  schema: z.ZodType<Value>;
}

export interface PagedRoute<Row> extends Route<Row> {
  pageSize: number;
  /** The pages of a longer list do not overlap, because its reader has a cheaper way to find a row that was skipped. */
  maxRowsWithOverlap?: number;
}

export type Read<Of> = Of extends Route<infer Value> ? Value : never;
