// The script of the page that a client shows beside a tool's result.
import { App, applyDocumentTheme } from "@modelcontextprotocol/ext-apps";
import { type ComponentChildren, render } from "preact";
import plotStyles from "uplot/dist/uPlot.min.css";
import { VERSION } from "../../base/version.ts";
import { ChartKind } from "../parts/chart.tsx";
import { State } from "../parts/parts.tsx";
import { colours, LAYOUT, PALETTES } from "../styles.ts";
import { Colours, LiveChart } from "./live-chart.tsx";
import { Result } from "./result.tsx";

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

app.addEventListener("toolresult", (result) => show(<Result view={document.body.dataset.view} result={result} />));
app.addEventListener("toolcancelled", () =>
  show(<State badge={["warning", "The call was cancelled"]}>Nothing was checked.</State>),
);
app.addEventListener("hostcontextchanged", () => show());
prefersDark.addEventListener("change", () => show());
show();
app.connect().then(
  () => show(),
  () =>
    show(<State badge={["warning", "This chart could not reach the chat"]}>The answer's text is not affected.</State>),
);
