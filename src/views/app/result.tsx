import type { McpUiToolResultNotification } from "@modelcontextprotocol/ext-apps";
import type { ComponentType, JSX } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { asObject, parseJson } from "../../base/json.ts";
import { VIEW_DATA, type ViewName } from "../../runtime/views.ts";
import { AttentionView } from "../attention.tsx";
import { ForecastView } from "../forecast.tsx";
import { MetricsView } from "../metrics.tsx";
import { State } from "../parts/parts.tsx";

const VIEWS = { attention: AttentionView, forecast: ForecastView, metrics: MetricsView } satisfies Record<
  ViewName,
  unknown
>;

interface Props {
  view: string | undefined;
  result: McpUiToolResultNotification["params"];
}

export function Result({ view, result }: Props): JSX.Element {
  const [crash] = useErrorBoundary();
  const data = result._meta?.[VIEW_DATA];
  if (result.isError) {
    const [block] = result.content;
    const text = block?.type === "text" ? block.text : "";
    const { message, error } = asObject(parseJson(text));
    return <State badge={["critical", "The call failed"]}>{String(message ?? error ?? text)}</State>;
  }
  // A later page of an answer brings no data, and a client may have dropped it.
  if (!data || crash) return <State badge={["neutral", "No chart for this answer"]}>Its text is in the chat.</State>;
  const View = VIEWS[view as ViewName] as ComponentType<{ data: unknown }>;
  return <View data={data} />;
}
