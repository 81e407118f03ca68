import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import { forDisplay } from "../../base/display.ts";
import type { ChartedStore } from "../../report/contents.ts";
import type { Place } from "../../report/places.ts";
import type { ReportToRead } from "../../report/report.ts";
import { hasHistoryToDraw, StorePicture } from "../forecast.tsx";
import { Badge, Badges, Unchecked } from "../parts/parts.tsx";
import { colours, LAYOUT, PALETTES } from "../styles.ts";
import { momentOf, type Tone } from "../words.ts";
import { foldLines } from "./fold.ts";
import type { Row } from "./lines.ts";
import { newsOf, type Section, sectionsOf } from "./sections.ts";
import { badgesOf, basisOf, limitsToTell, titleOf } from "./top.ts";

const OWN_LAYOUT = `
.report a { color: inherit; text-decoration-thickness: 1px; text-underline-offset: 2px }
.report .picture { max-width: 400px; margin: 6px 0 2px }
.report .wide .labelled { grid-template-columns: 176px minmax(0, 1fr) }
`;
const DARK = `@media screen and (prefers-color-scheme: dark) {${colours(PALETTES.dark)}}`;
const STYLES = `${LAYOUT}${OWN_LAYOUT}${colours(PALETTES.light)}${DARK}`;
/** A longer label needs the wider column. */
const SHORT_LABEL = 10;

/**
 * One page that needs no script and no network, and whose words say all that its pictures do. `baseUrl` is Pulse's
 * address with no credentials in it.
 */
export function reportPage(report: ReportToRead, baseUrl: string): string {
  return `<!doctype html>\n${foldLines(renderToString(<Page report={report} baseUrl={baseUrl} />))}`;
}

function Page({ report, baseUrl }: { report: ReportToRead; baseUrl: string }): JSX.Element {
  const { asOf } = report;
  const { unchecked, notCovered } = limitsToTell(report);
  const sections = sectionsOf(report);
  const hasChart = sections.some(({ rows }) => rows.some(({ store }) => store && hasHistoryToDraw(store)));
  const draw = ({ title, summary, rows, more }: Section): JSX.Element => (
    <section key={title} class={rows.some(({ label }) => label.length > SHORT_LABEL) ? "wide" : undefined}>
      <div class="heading">
        <h2>{title}</h2>
        <Sentences sentences={summary} />
      </div>
      <ul>{rows.map((row) => ReportRow(row, baseUrl, Date.parse(asOf)))}</ul>
      {more && <p class="muted small note">{more}</p>}
    </section>
  );
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <meta name="referrer" content="no-referrer" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>{`${titleOf(report)}, ${momentOf(asOf)}`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLES }} />
      </head>
      <body>
        <main class="report">
          <div class="heading spread">
            <h1>{titleOf(report)}</h1> <span class="muted">{momentOf(asOf)}</span>
          </div>
          <Badges badges={badgesOf(report)} />
          <Sentences sentences={basisOf(report)} />
          {newsOf(report).map(draw)}
          <Unchecked gaps={unchecked} />
          {notCovered.length > 0 && (
            <div class="box small">
              <h3>Not covered</h3>
              <Sentences sentences={notCovered} />
            </div>
          )}
          {sections.map(draw)}
          {hasChart && (
            <p class="muted small note">
              In a chart, the solid line is the last 7 days, and the dashed one the forecast.
            </p>
          )}
        </main>
      </body>
    </html>
  );
}

function Sentences({ sentences }: { sentences: string[] }): JSX.Element {
  return (
    <>
      {sentences.map((sentence) => (
        <p class="muted" key={sentence}>
          {forDisplay(sentence)}
        </p>
      ))}
    </>
  );
}

function ReportRow(row: Row, baseUrl: string, now: number): JSX.Element {
  const { tone, label, subject, host, text, detail, next, place, store } = row;
  const name = <b>{forDisplay(subject)}</b>;
  return (
    <li class="row labelled">
      <span>
        <Badge tone={tone}>{label}</Badge>{" "}
      </span>
      <div>
        {place ? <a href={addressOf(place, baseUrl)}>{name}</a> : name}
        {host && <span class="muted"> on {forDisplay(host)}</span>}
        {text && `: ${forDisplay(text)}`} {detail && <span class="muted small detail">({forDisplay(detail)})</span>}
        {next && <p class="small">Next: {forDisplay(next)}</p>}
        {store && (
          <div class="picture">
            <StorePicture store={asDrawn(store, tone)} now={now} />
          </div>
        )}
      </div>
    </li>
  );
}

/** A picture has the colour of its row. Its label holds the store's name, which must stay text there too. */
function asDrawn(store: ChartedStore, tone: Tone): ChartedStore {
  const { name, filesystem } = store;
  const severity = tone === "critical" || tone === "warning" ? tone : undefined;
  return { ...store, severity, name: name && forDisplay(name), filesystem: filesystem && forDisplay(filesystem) };
}

function addressOf({ path, view, name, alertId }: Place, baseUrl: string): string {
  if (alertId) return `${baseUrl}/patrol?${new URLSearchParams({ attention: alertId })}`;
  const query = new URLSearchParams({ ...(view && { tab: view }), ...(name && { q: name }) });
  return query.size > 0 ? `${baseUrl}${path}?${query}` : `${baseUrl}${path}`;
}
