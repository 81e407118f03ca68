import type { McpUiToolResultNotification } from "@modelcontextprotocol/ext-apps";
import type { ComponentType, JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { forDisplay } from "../../base/display.ts";
import { asObject, asText, type JsonObject, parseJson } from "../../base/json.ts";
import type { ViewName } from "../../runtime/views.ts";
import { VIEW_DATA } from "../../runtime/views.ts";
import { AttentionView } from "../attention.tsx";
import { ForecastView } from "../forecast.tsx";
import { MetricsView } from "../metrics.tsx";
import { State } from "../parts/parts.tsx";
import { dotted } from "../words.ts";

const VIEWS = { attention: AttentionView, forecast: ForecastView, metrics: MetricsView } satisfies Record<
  ViewName,
  unknown
>;

interface Props {
  view: ViewName;
  /** Only the first page of an answer has its notices, so no other is drawn. */
  isLaterPage: boolean;
  result: McpUiToolResultNotification["params"];
}

export function Result({ view, isLaterPage, result }: Props): JSX.Element {
  const [crash] = useErrorBoundary();
  const [text = "", ...advice] = result.content.flatMap((block) => (block.type === "text" ? [block.text] : []));
  const body = asObject(result.structuredContent ?? parseJson(text));
  // A host that passes on only the content drops `isError` as well.
  if (result.isError || body.error !== undefined) return <Failed body={body} text={text} advice={advice} />;

  const whole = result._meta?.[VIEW_DATA];
  const data = whole ?? (isLaterPage ? undefined : dataFromText(view, body));
  if (!data || crash) return <State badge={["neutral", "No chart for this answer"]}>Its text is in the chat.</State>;
  const View = VIEWS[view] as ComponentType<{ data: unknown }>;
  return (
    <>
      <View data={data} />
      {!whole && view !== "attention" && (
        <p class="muted small note">
          This is drawn from the answer's text, since the chat did not pass on the history.
          {view === "metrics" && " The dots are the text's few means, and its one peak."}
        </p>
      )}
    </>
  );
}

function Failed({ body, text, advice }: { body: JsonObject; text: string; advice: string[] }): JSX.Element {
  const message = asText(body.message) ?? asText(body.error) ?? text;
  const candidates = Array.isArray(body.candidates) ? body.candidates.map(asObject) : [];
  return (
    <>
      <State badge={["critical", "The call failed"]}>{[message, ...advice].join(" ")}</State>
      <ul>
        {candidates.map(({ id, name, type, host, status }) => (
          <li class="row" key={id}>
            <b>{forDisplay(asText(name) ?? "")}</b>{" "}
            <span class="muted small">
              {forDisplay(dotted(asText(type), asText(host) && `on ${host}`, asText(status), asText(id)))}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}

/**
 * Some hosts hand a view only a result's text. The view then draws that, and does not call the tool again, which could
 * ask the user for permission, and would show another answer than the one that the model has. Gives nothing for text
 * that is not the tool's answer, or has had fields left out to fit.
 */
export function dataFromText(view: ViewName, body: JsonObject): object | undefined {
  if (body.asOf === undefined || body.omitted !== undefined) return undefined;
  if (view === "attention") return body;
  if (view === "metrics") return { ...body, series: {} };
  return Array.isArray(body.stores) ? { ...body, total: asObject(body.page).total ?? body.stores.length } : undefined;
}
