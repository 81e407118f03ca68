import * as z from "zod";
import { flag, number, part, rows, text, time } from "./lenient.ts";

/** The sources of guests and containers that fail. PBS and mail gateways are never among them. */
export const FAILING_SOURCES = {
  path: "/api/runtime/inventory-sources",
  schema: z.object({
    sources: rows(z.object({ type: text, name: text, state: text, completeness: part({ state: text }) })),
  }),
};

export const SCHEDULER = {
  path: "/api/monitoring/scheduler/health",
  schema: z.object({
    instances: rows(
      z.object({
        type: text,
        instance: text,
        displayName: text,
        pollStatus: part({ lastSuccess: time, consecutiveFailures: number, lastError: part({ message: text }) }),
        deadLetter: part({ present: flag }),
      }),
    ),
  }),
};
