// What the files of facts share: the schemas of a fact, and the limits on its length.
import * as z from "zod";
import { abridge } from "../figures.ts";
import { shorten } from "../redact.ts";

export const number = z.number().optional();
export const text = z.string().optional();
export const flag = z.boolean().optional();
export const lines = z.array(z.string()).optional();

export function brief(value: string | undefined): string | undefined {
  return value && shorten(value, 100);
}

export function listed(values: string[], most: number, length = 100): string[] | undefined {
  const short = values.map((value) => shorten(value, length));
  return abridge(short, most);
}
