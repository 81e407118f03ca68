import type { ComponentChildren, JSX } from "preact";
import { forDisplay } from "../../base/display.ts";
import type { Unchecked as Gap } from "../../fleet/model/gaps.ts";
import { type Line, MARKS, momentOf, type Tone } from "../words.ts";

/** Its mark and its words say what its colour says. */
export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{MARKS[tone]}</span> {children}
    </span>
  );
}

export function Heading({ title, asOf }: { title: string; asOf?: string }): JSX.Element {
  return (
    <div class="heading spread">
      <h2>{forDisplay(title)}</h2> {asOf && <span class="muted small">As of {momentOf(asOf)}</span>}
    </div>
  );
}

export function Badges({ badges }: { badges: [Tone, string][] }): JSX.Element {
  return (
    <p class="tally">
      {badges.map(([tone, words]) => [
        <Badge key={words} tone={tone}>
          {words}
        </Badge>,
        " ",
      ])}
    </p>
  );
}

/** What stands in place of a view that has nothing to draw. */
export function State({ badge, children }: { badge: [Tone, string]; children?: string }): JSX.Element {
  return (
    <div class="box state" role="status">
      <Badge tone={badge[0]}>{badge[1]}</Badge>
      {children && <p class="note">{forDisplay(children)}</p>}
    </div>
  );
}

export function Unchecked({ gaps }: { gaps: Gap[] | undefined }): JSX.Element | null {
  if (!gaps?.length) return null;
  return (
    <div class="box">
      <h3>Could not be checked</h3>
      <ul>
        {gaps.map(({ what, why }) => (
          <li key={what + why}>
            {forDisplay(what)}: <span class="muted">{forDisplay(why)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

/** What to know before relying on an answer. */
export function Notice({ notice = "", asFootnote }: { notice?: string; asFootnote?: boolean }): JSX.Element | null {
  const words = forDisplay(notice);
  return words ? <p class={asFootnote ? "muted small note" : "note"}>{words}</p> : null;
}

export function NotCovered({ limits }: { limits: string[] | undefined }): JSX.Element | null {
  if (!limits?.length) return null;
  return (
    <div class="muted small note">
      <b>Not covered</b>
      <ul class="bulleted">
        {limits.map((limit) => (
          <li key={limit}>{forDisplay(limit)}</li>
        ))}
      </ul>
    </div>
  );
}

export function Rows({ lines }: { lines: Line[] }): JSX.Element {
  return <ul class="note">{lines.map(Row)}</ul>;
}

function Row({ tone, label, subject, host, text, detail }: Line): JSX.Element {
  return (
    <li class="row labelled">
      <span>
        <Badge tone={tone}>{label}</Badge>{" "}
      </span>
      <span>
        <b>{forDisplay(subject)}</b>
        {host && <span class="muted"> on {forDisplay(host)}</span>}
        {text && `: ${forDisplay(text)}`} {detail && <span class="muted small detail">({forDisplay(detail)})</span>}
      </span>
    </li>
  );
}

function More({ count }: { count: number }): JSX.Element | null {
  return count > 0 ? (
    <p class="muted small note">
      {count} more {count === 1 ? "is" : "are"} not shown.
    </p>
  ) : null;
}

interface ShowMoreProps {
  /** How many rows the answer has. */
  total: number;
  /** How many of them the view was given. */
  atHand: number;
  shown: number;
  onClick(): void;
}

export function ShowMore({ total, atHand, shown, onClick }: ShowMoreProps): JSX.Element {
  if (shown >= atHand) return <More count={total - atHand} />;
  return (
    <button type="button" onClick={onClick}>
      Show more ({total - shown} left)
    </button>
  );
}

interface KeyProps {
  /** Without one, the line has the colour of the text. */
  of?: "main" | "peak";
  dashed?: boolean;
  children?: string;
}

/** A sample of a chart's line, and its name. */
export function Key({ of, dashed, children = "" }: KeyProps): JSX.Element {
  const line = `display: inline-block; width: 20px; border-top: 2px ${dashed ? "dashed" : "solid"}`;
  return (
    <span class="key">
      <i class={of} style={line} /> {forDisplay(children)}{" "}
    </span>
  );
}
