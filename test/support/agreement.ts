import { expect } from "vitest";

const SEVERITIES = ["critical", "warning", "unknown", "info"];
const rankOf = (severity) => (severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length);

/** An age may tick over between two calls. */
const ageless = (text) => text?.replace(/\b\d+[mhd]\b/g, "AGE");

/** Checks that every tool says the same of each resource in a fleet. `ask` and `call` are from `connectFleet`. */
export async function expectToolsToAgree({ call, clock }) {
  const { resources } = await call("find_resources");
  const { items: ofFleet } = await call("get_attention");
  expect(resources.length).toBeGreaterThan(30);
  for (const [index, found] of resources.entries()) {
    // The tools may make only so many requests in a minute.
    if (index % 20 === 19) clock.skipped += 60_000;
    const resourceId = found.id;
    const attention = await call("get_attention", { resourceId });
    const brief = await call("get_resource", { resourceId });
    const bySearch = (await call("find_resources", { query: resourceId })).resources[0];
    const label = `${found.name} (${found.type})`;

    expect([bySearch.severity, ageless(bySearch.why)], label).toEqual([found.severity, ageless(found.why)]);
    // Only get_resource asks whether anyone was notified, which a recording may not say.
    const unchecked = (brief.unchecked ?? []).filter(({ what }) => what !== "whether anyone was notified");
    expect(unchecked.length > 0, label).toBe(attention.coverage !== "current");
    const briefProblems = brief.problems.filter((problem) => typeof problem !== "string");
    const untold = Number(/\d+/.exec(brief.problems.slice(briefProblems.length))?.[0] ?? 0);
    expect(briefProblems.length + untold, label).toBe(attention.total);
    for (const { severity, state, alert } of briefProblems) {
      const same = attention.items.filter((item) => item.severity === severity && item.state === state);
      expect(
        same.map((item) => item.alert),
        label,
      ).toContain(alert);
    }

    // Whatever one tool holds against the resource itself, the others know of too, and as no less severe.
    const isOwn = ({ resource }) => resource.id === resourceId;
    if (found.severity) expect(rankOf(attention.items[0]?.severity), label).toBeLessThanOrEqual(rankOf(found.severity));
    if (attention.items.some(isOwn)) expect(found.severity, label).toBeDefined();
    for (const { severity, alert, kind } of ofFleet.filter(isOwn)) {
      expect(found.severity, label).toBeDefined();
      expect(
        attention.items.map((item) => [item.severity, item.alert, item.kind]),
        label,
      ).toContainEqual([severity, alert, kind]);
    }
  }
}
