import type { ComponentChildren, JSX } from "preact";
import { forDisplay } from "../../base/display.ts";
import type { Unchecked as Gap } from "../../fleet/survey.ts";
import { type Line, MARKS, momentOf, type Tone } from "../words.ts";

/** Its mark and its words say what its colour says. */
export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{MARKS[tone]}</span> {children}
    </span>
  );
}

export function Heading({ title, asOf }: { title: ComponentChildren; asOf?: string }): JSX.Element {
  return (
    <div class="heading spread">
      <h2>{title}</h2> {asOf && <span class="muted small">As of {momentOf(asOf)}</span>}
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
export function State({ badge, children }: { badge: [Tone, string]; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="box state" role="status">
      <Badge tone={badge[0]}>{badge[1]}</Badge>
      {children && <p class="note">{children}</p>}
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

export function Groups({ groups }: { groups: [string | undefined, Line[]][] }): JSX.Element {
  return (
    <>
      {groups.map(([heading, lines]) => (
        <div class="group" key={heading}>
          {heading && <h3>{forDisplay(heading)}</h3>}
          <ul>{lines.map(Row)}</ul>
        </div>
      ))}
    </>
  );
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

export function More({ count }: { count: number }): JSX.Element | null {
  return count > 0 ? <p class="muted small note">{count} more are not shown.</p> : null;
}

/** A sample of a chart's line, and its name. */
export function Key({ dashed, main, children }: { dashed?: boolean; main?: boolean; children?: string }): JSX.Element {
  return (
    <span class="key">
      <i class={`${main ? "main" : ""} ${dashed ? "dashed" : ""}`} />
      {children}{" "}
    </span>
  );
}
