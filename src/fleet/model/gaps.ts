// What an answer does not know. Code decides by the typed fields, and the words are only for the reader.
import type { Failure } from "../../base/failure.ts";
import type { Resource } from "./resource.ts";

/** A kind of data that Pulse keeps. */
export type Source =
  | "resources"
  /** The figures and states in a resource's row. */
  | "readings"
  | "alerts"
  /** Pulse's alerts about itself. */
  | "own-alerts"
  | "past-alerts"
  /** Pulse's alert settings. */
  | "settings"
  /** Whether Pulse can collect from its connections. */
  | "sources"
  /** Patrol's findings, and what an operator has told Pulse about a resource. The same routes bring both. */
  | "findings"
  | "backups"
  | "replication"
  /** Past readings of load and space. */
  | "history"
  | "changes"
  | "notifications";

export type GapCode =
  /** The request failed. */
  | "failed"
  /** Only a part of a list was read. */
  | "cut"
  /** Pulse sent it in a form that could not be read. */
  | "unreadable"
  /** Pulse has it, but it is old. */
  | "stale"
  /** Pulse does not have it. */
  | "missing"
  | "switched-off"
  /** It was left out, to stay within the time or the allowance of requests. */
  | "skipped"
  | "withheld";

export interface Gap {
  source: Source;
  code: GapCode;
  /** Those that it bears on. Without this, it may bear on any. */
  resources?: Resource[] | undefined;
  failure?: Failure | undefined;
  what: string;
  why: string;
}

/** A standing limit, which trying again will not lift. One without a source is a limit of the answer's own method. */
export interface Limit extends Partial<Pick<Gap, "source" | "resources">> {
  sentence: string;
}

/** Gaps as an answer tells them. */
export interface Unchecked {
  what: string;
  why: string;
}

/** What an answer is about, so that it is not opened by gaps and limits that could not have changed it. */
export interface Question {
  /** The sources that the answer makes no use of. */
  ignores?: Source[];
  /** The only sources whose standing limits bear on it. */
  limitsOf?: Source[];
  /** The only resources that it could have told of. */
  resources?: Resource[];
}

export function gapsBearingOn(question: Question, gaps: Gap[]): Gap[] {
  // What is missing from the list of resources may be just what was asked for.
  const mayHideResources = ({ source, code }: Gap): boolean =>
    source === "sources" || (source === "resources" && code !== "stale");
  return gaps.filter((gap) => mayHideResources(gap) || bearsOn(question, gap));
}

export function limitsBearingOn(question: Question, limits: Limit[]): Limit[] {
  return limits.filter(({ source, resources }) => {
    if (!source) return true;
    return (question.limitsOf?.includes(source) ?? true) && bearsOn(question, { source, resources });
  });
}

function bearsOn(question: Question, { source, resources }: Pick<Gap, "source" | "resources">): boolean {
  if (question.ignores?.includes(source)) return false;
  if (!question.resources) return true;
  const ids = new Set(question.resources.map(({ id }) => id));
  return resources ? resources.some(({ id }) => ids.has(id)) : ids.size > 0;
}
