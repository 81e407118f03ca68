/** A subject is `in-doubt` when Pulse's rule for it could not be read. It is then treated as local-only. */
export type Privacy = "shown" | "local-only" | "in-doubt";

/** A part that is about several subjects is withheld if any one of them is. */
export function strictestOf(subjects: { privacy: Privacy }[]): Privacy {
  return subjects.find((subject) => !isShown(subject))?.privacy ?? "shown";
}

/** For what `redact` cannot see: a ranking, a filter or a sum would give away the figures that went into it. */
export function isShown({ privacy }: { privacy: Privacy }): boolean {
  return privacy === "shown";
}
