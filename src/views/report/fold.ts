// Mail allows a line 998 bytes, and a mail server breaks a longer one wherever it likes, even inside a tag.

/** In bytes. Past the first, a line ends wherever that is free. Past the second, it ends even inside a word. */
const LONG = 500;
const TOO_LONG = 950;

type Position = "text" | "tag" | "value";

/**
 * Breaks the long lines of a page without changing what it shows. The page must be as Preact renders it, with every
 * value in double quotes, and have no preformatted text.
 */
export function foldLines(html: string): string {
  let position: Position = "text";
  let folded = "";
  let lineBytes = 0;
  for (const [piece] of html.matchAll(/&#?\w{1,8};|<\/|\/>|./gsu)) {
    const lineBreak = lineBytes > LONG ? breakBefore(piece, position, lineBytes > TOO_LONG) : "";
    // A break takes the place of a space.
    const added = lineBreak && piece === " " ? lineBreak : lineBreak + piece;
    const lastLine = added.slice(added.lastIndexOf("\n") + 1);
    lineBytes = (added.includes("\n") ? 0 : lineBytes) + Buffer.byteLength(lastLine);
    folded += added;
    position = positionAfter(piece, position);
  }
  return folded;
}

function breakBefore(piece: string, position: Position, isUrgent: boolean): string {
  if (piece === " " || (position === "tag" && piece.endsWith(">"))) return "\n";
  if (!isUrgent || position === "tag") return "";
  // A comment shows nothing, and a browser drops a line break from an address.
  return position === "text" ? "<!--\n-->" : "\n";
}

function positionAfter(piece: string, position: Position): Position {
  if (position === "text") return piece.startsWith("<") ? "tag" : "text";
  if (piece === '"') return position === "tag" ? "value" : "tag";
  return position === "tag" && piece.endsWith(">") ? "text" : position;
}
