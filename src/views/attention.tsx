import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { AttentionData } from "../tools/insights/get-attention.ts";
import { checkedOf, problemLines, quietOf, setAsideTally, shortfallOf, tallyOf } from "./attention-words.ts";
import { Badges, Heading, NotCovered, Notice, Rows, ShowMore, State, Unchecked } from "./parts/parts.tsx";

const AT_A_TIME = 25;

export function AttentionView({ data }: { data: AttentionData }): JSX.Element {
  const [shown, setShown] = useState(AT_A_TIME);
  const lines = problemLines(data);
  const shortfall = data.coverage === "current" ? [] : [shortfallOf(data.resourcesChecked)];
  const checked = checkedOf(data);
  return (
    <>
      <Heading title={`What needs attention${data.resource ? ` on ${data.resource.name}` : ""}`} asOf={data.asOf} />
      {data.total > 0 ? (
        <Badges badges={[...tallyOf(data.bySeverity), ...setAsideTally(data.setAside), ...shortfall]} />
      ) : (
        <State badge={quietOf(data)}>{checked}</State>
      )}
      <Notice notice={data.notice} />
      <Unchecked gaps={data.unchecked} />
      <Rows lines={lines.slice(0, shown)} />
      <ShowMore total={data.total} atHand={lines.length} shown={shown} onClick={() => setShown(shown + AT_A_TIME)} />
      {data.total > 0 && checked && <p class="muted small note">{checked}</p>}
      <NotCovered limits={data.notCovered} />
    </>
  );
}
