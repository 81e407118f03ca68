import { distance as editDistance } from "fastest-levenshtein";

/** Shortens text to `length` characters without splitting a surrogate pair. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** One line with no control or direction characters, so that it cannot redraw a terminal or a dialog. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, " ").trim();
}

/** The items of a list that is typed with commas or spaces, in lower case. */
export function listedWords(text: string): string[] {
  return text
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
}

/** The candidate that `word` most likely meant, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = letters(clip(word, 64));
  let best: { name: string; distance: number } | undefined;
  for (const name of candidates) {
    const known = letters(name);
    const distance = editDistance(typed, known);
    const isTypo = distance <= Math.max(1, known.length / 3);
    const overlaps = typed.length > 1 && (known.includes(typed) || (known.length > 1 && typed.includes(known)));
    const related = isTypo || overlaps;
    if (related && distance < (best?.distance ?? Infinity)) best = { name, distance };
  }
  return best?.name;
}

function letters(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** 96 random bits, in hex. The global `crypto` loads on first use, which keeps it out of start-up. */
export function randomId(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(12))).toString("hex");
}
