// The script of the page that a client shows beside a tool's result.
import { App, applyDocumentTheme } from "@modelcontextprotocol/ext-apps";
import { type ComponentChildren, render } from "preact";
import plotStyles from "uplot/dist/uPlot.min.css";
import { MINUTE } from "../../base/time.ts";
import { VERSION } from "../../base/version.ts";
import type { ViewName } from "../../runtime/views.ts";
import { ChartKind } from "../parts/chart.tsx";
import { State } from "../parts/parts.tsx";
import { colours, LAYOUT, PALETTES } from "../styles.ts";
import { Colours, LiveChart } from "./live-chart.tsx";
import { Result } from "./result.tsx";

const LONGEST_WAIT = MINUTE;

const app = new App({ name: "pulse-mcp", version: VERSION });
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let content: ComponentChildren = <State badge={["neutral", "Asking Pulse…"]} />;

function show(next = content): void {
  content = next;
  const theme = app.getHostContext()?.theme ?? (prefersDark.matches ? "dark" : "light");
  applyDocumentTheme(theme);
  render(
    <Colours.Provider value={PALETTES[theme]}>
      <ChartKind.Provider value={LiveChart}>
        <style>{plotStyles + LAYOUT + colours(PALETTES[theme])}</style>
        <main>{content}</main>
      </ChartKind.Provider>
    </Colours.Provider>,
    document.body,
  );
}

/** Ends the wait. A result that comes after all still takes the place of whatever is shown. */
function conclude(outcome: ComponentChildren): void {
  clearTimeout(waiting);
  show(outcome);
}

const waiting = setTimeout(() => {
  show(
    <State badge={["warning", "No answer has come"]}>
      This says nothing about the fleet. Look for the answer in the chat, or ask again.
    </State>,
  );
}, LONGEST_WAIT);

let isLaterPage = false;
app.addEventListener("toolinput", (input) => {
  isLaterPage = Boolean(input.arguments?.cursor);
});

let results = 0;
app.addEventListener("toolresult", (result) => {
  // A new key makes Preact forget how far the last result was unfolded, and whether it could be drawn.
  conclude(
    <Result key={++results} view={document.body.dataset.view as ViewName} isLaterPage={isLaterPage} result={result} />,
  );
});
app.addEventListener("toolcancelled", () =>
  conclude(<State badge={["warning", "The call was cancelled"]}>Nothing was checked.</State>),
);
app.addEventListener("hostcontextchanged", () => show());
prefersDark.addEventListener("change", () => show());
show();
app.connect().then(
  () => show(),
  () =>
    conclude(
      <State badge={["warning", "This chart could not reach the chat"]}>The answer's text is not affected.</State>,
    ),
);
