import type { JSX } from "preact";
import type { AttentionData } from "../tools/insights/view-data.ts";
import { problemsByHost, quietOf, tallyOf } from "./attention-words.ts";
import { Badges, Groups, Heading, More, State, Unchecked } from "./parts/parts.tsx";

export function AttentionView({ data }: { data: AttentionData }): JSX.Element {
  return (
    <>
      <Heading title={`What needs attention${data.resource ? ` on ${data.resource.name}` : ""}`} asOf={data.asOf} />
      {data.total > 0 ? <Badges badges={tallyOf(data.bySeverity)} /> : <State badge={quietOf(data)} />}
      <Unchecked gaps={data.unchecked} />
      <Groups groups={problemsByHost(data)} />
      <More count={data.total - data.items.length} />
    </>
  );
}
