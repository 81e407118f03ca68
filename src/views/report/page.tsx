import type { JSX } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Report } from "../../fleet/answers/report.ts";
import { forecastData } from "../../tools/insights/view-data.ts";
import { Stores } from "../forecast.tsx";
import { Badges, Groups, More, Unchecked } from "../parts/parts.tsx";
import { colours, LAYOUT, PALETTES } from "../styles.ts";
import { momentOf } from "../words.ts";
import { headlineOf, sectionsOf } from "./sections.ts";

const STYLES = `${LAYOUT}${colours(PALETTES.light)}@media screen and (prefers-color-scheme: dark) {${colours(PALETTES.dark)}}`;

/** One page that needs no script and no network, and whose words say all that its pictures do. */
export function reportPage(report: Report): string {
  return `<!doctype html>\n${renderToString(<Page report={report} />)}\n`;
}

function Page({ report }: { report: Report }): JSX.Element {
  const { asOf, unchecked, storage } = report;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <title>Pulse report, {momentOf(asOf)}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLES }} />
      </head>
      <body>
        <main class="report">
          <div class="heading spread">
            <h1>Pulse report</h1> <span class="muted">{momentOf(asOf)}</span>
          </div>
          <Badges badges={headlineOf(report)} />
          <Unchecked gaps={unchecked} />
          {sectionsOf(report).map(({ key, title, summary, groups, more }) => (
            <section key={key}>
              <div class="heading">
                <h2>{title}</h2>
                {summary.map((sentence) => (
                  <p class="muted" key={sentence}>
                    {sentence}
                  </p>
                ))}
              </div>
              {key === "storage" && storage ? (
                <Stores data={forecastData(storage)} shown={storage.stores.length - more} />
              ) : (
                <Groups groups={groups} />
              )}
              <More count={more} />
            </section>
          ))}
        </main>
      </body>
    </html>
  );
}
