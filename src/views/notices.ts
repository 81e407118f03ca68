// An answer's notices are written for a model, and name its fields and tools. This puts them in a person's words.
// A sentence that is not listed here is shown as it is, so a new notice cannot be lost.
import { VERDICTS } from "./forecast-words.ts";

const REWORDINGS: [string | RegExp, string][] = [
  // These only point to what the views show anyway.
  ["This is not the whole picture: see unchecked.", ""],
  ["Pulse has no data in this range for the metrics in noData. That does not mean that they are zero.", ""],
  ['find_resources with status "unwell" has them.', ""],
  [/local_only: .*/, ""],
  [/, and diskPercent (of )?its fullest/, ""],

  [/\b(G|g)ive ([^.]+?),? as resourceId/g, "Ask about $2"],
  [": Ask about", ": ask about"],
  ["get_backup_status says why.", "Ask about backups to learn why."],
  ["only for settings:read.", "only for a token with settings:read."],
  ["Call again", "Ask again"],
  ["With prunesSeen 1", "With one prune seen"],
  ["all is the sum", '"All filesystems" is the sum'],
  [/\bmetrics\.disk\b/g, "The disk chart"],
  ...Object.entries(VERDICTS).map(([outcome, words]): [RegExp, string] => [
    new RegExp(`(?<=^|\\. )${outcome}: `),
    `${words}: `,
  ]),
];

export function inPlainWords(notice: string): string {
  const reworded = REWORDINGS.reduce((text, [forModel, forPerson]) => text.replace(forModel, forPerson), notice);
  return reworded.replace(/ +/g, " ").trim();
}
