// An answer's notices are written for a model, and name its fields and tools. This puts them in a person's words.
// A sentence that is not listed here is shown as it is, so a new notice cannot be lost.
import { VERDICTS } from "./forecast-words.ts";

type Rewording = [forModel: string | RegExp, forPerson: string];

const FOR_EVERYONE: Rewording[] = [
  ["only for settings:read.", "only for a token with settings:read."],
  [": see get_resource_context", ""],
];

/** Whoever sees a view can ask the model for more. */
const IN_A_VIEW: Rewording[] = [
  // These only point to what the views show anyway.
  ["This is not the whole picture: see unchecked.", ""],
  ["Pulse has no data in this range for the metrics in noData. That does not mean that they are zero.", ""],
  ['find_resources with status "unwell" has them.', ""],
  [/local_only: .*/, ""],
  [/, and diskPercent (of )?its fullest/, ""],

  [/\b(G|g)ive ([^.]+?),? as resourceId/g, "Ask about $2"],
  [": Ask about", ": ask about"],
  ["get_backup_status says why.", "Ask about backups to learn why."],
  ["get_backup_status has them all.", "Ask about backups to see them all."],
  ["Call again", "Ask again"],
  ["With prunesSeen 1", "With one prune seen"],
  ["all is the sum", '"All filesystems" is the sum'],
  [/\bmetrics\.disk\b/g, "The disk chart"],
  ...Object.entries(VERDICTS).map(
    ([outcome, words]): Rewording => [new RegExp(`(?<=^|\\. )${outcome}: `), `${words}: `],
  ),
];

/** Whoever reads a report has only its flags at hand. */
const IN_A_REPORT: Rewording[] = [
  [/(?<=[.!] )(?:get_[a-z_]+ says why|Give one, or its host, as resourceId|Ask about one host)\.$/, ""],
  ["get_backup_status has them all.", "--json has them all."],
  ["Ask about a shorter period.", "Give a shorter --since."],
];

export function inPlainWords(notice: string): string {
  return reword(notice, IN_A_VIEW);
}

export function inWordsOfReport(sentence: string): string {
  return reword(sentence, IN_A_REPORT);
}

function reword(original: string, rewordings: Rewording[]): string {
  let text = original;
  for (const [forModel, forPerson] of [...FOR_EVERYONE, ...rewordings]) text = text.replace(forModel, forPerson);
  return text.replace(/ +/g, " ").trim();
}
