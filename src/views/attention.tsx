import type { JSX } from "preact";
import type { AttentionData } from "../tools/insights/view-data.ts";
import { problemsByHost, quietOf, tallyOf } from "./attention-words.ts";
import { Badges, Groups, Heading, More, State, Unchecked } from "./parts/parts.tsx";
import type { Tone } from "./words.ts";

export function AttentionView({ data }: { data: AttentionData }): JSX.Element {
  const partial: [Tone, string][] = data.coverage === "current" ? [] : [["neutral", "Not everything could be checked"]];
  return (
    <>
      <Heading title={`What needs attention${data.resource ? ` on ${data.resource.name}` : ""}`} asOf={data.asOf} />
      {data.total > 0 ? <Badges badges={[...tallyOf(data.bySeverity), ...partial]} /> : <State badge={quietOf(data)} />}
      <Unchecked gaps={data.unchecked} />
      <Groups groups={problemsByHost(data)} />
      <More count={data.total - data.items.length} />
    </>
  );
}
