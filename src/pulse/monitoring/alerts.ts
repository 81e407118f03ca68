import * as z from "zod";
import { list, number, part, rows, text, time } from "./lenient.ts";

export const ATTENTION = {
  path: "/api/ai/patrol/attention",
  pageSize: 200,
  schema: z.object({
    id: text,
    subjectResourceId: text,
    subjectResourceName: text,
    subjectResourceType: text,
    kind: text,
    title: text,
    plainLanguageSummary: text,
    severity: text,
    state: text,
    firstObservedAt: time,
  }),
};

/** Beside the rows of every page of `ATTENTION`. */
export const ATTENTION_HEAD = z.object({
  summary: part({
    evaluatedAt: time,
    coverageState: text,
    acknowledgedCount: number,
    suppressedCount: number,
    resolvedCount: number,
  }),
});

export const ALERT_HISTORY = {
  path: "/api/alerts/history",
  schema: rows(
    z.object({
      id: text,
      type: text,
      level: text,
      resourceId: text,
      resourceName: text,
      message: text,
      startTime: time,
      value: number,
      threshold: number,
      operationalRecord: part({ state: text, resolvedAt: time }),
      resolution: part({ reason: text }),
      transitions: list(part({ at: time, to: text })),
    }),
  ),
};

export const DELIVERY = {
  path: "/api/alerts/delivery-diagnosis",
  schema: z.object({ status: z.string(), reason: text, message: text, lastNotified: time }),
};

export const TIMELINE = {
  path: "/api/resources/timeline",
  schema: z.object({
    count: number,
    recentChanges: rows(
      z.object({
        kind: text,
        resourceId: text,
        observedAt: time,
        from: text,
        to: text,
        reason: text,
        relatedResources: list(text),
        metadata: part({
          alert_identifier: text,
          alert_type: text,
          alert_level: text,
          alert_message: text,
          alert_resolution: text,
        }),
      }),
    ),
  }),
};
