// Writes docs/checks.md from the catalogue.
const code = (text) => (text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``);
const cell = (text) => text.replaceAll("|", "\\|");
const listOf = (words) => words.map(code).join(", ");

const INTRODUCTION = `# Checks

This page is generated from the catalogue in \`src/fleet/checks\` by \`npm run docs\`.

Every problem has a \`check\`, which is one of the ids below, and a handle in \`alert\`. Both stay the same while the fault
lasts. A problem of a resource that Pulse marks local-only has the check \`withheld\` instead, and no next step, since
either would say what is wrong with it.

- **One fault is one problem.** An alert of Pulse's is reported as the check that lists its kind, and a finding of
  Patrol's joins a problem of its category on the same resource. A symptom that only follows from another fault is reported
  under that fault's check: a pod under its workload, a guest under the host that is down, a failed disk under its pool,
  a forecast under \`space.low\` or \`memory.low\`.
- **A handle changes in three cases:** its fault joins another that explains it, a finding that stood alone as
  \`patrol.finding\` is joined by an alert or a reading, or a group of like problems changes its state or severity. In the first two, the old handle still
  works in \`update_alert\`.
- **A check that lacks what it needs does not run,** and the answer's \`unchecked\` says what could not be read.
- A *minor* symptom may well be meant. It is told when you ask about its resource, and is no problem of the fleet.
- A state that a table does not list has the severity \`unknown\`, and never passes for a healthy one.
- In a message, \`{name}\` stands for a fact, and what is in square brackets is left out if its fact is missing.`;

function severityOf({ severity, states, minor }) {
  if (!states) return `${severity ?? "Pulse's own"}${minor ? ", minor" : ""}`;
  const meanings = { critical: "critical", warning: "warning", meant: "minor" };
  const listed = Object.entries(meanings).filter(([meaning]) => states[meaning]);
  return listed.map(([meaning, word]) => `${word} for ${listOf(states[meaning])}`).join("; ");
}

function section(check) {
  const { id, title, rules, limits, effects, needs, alerts, findings, evidence, next, command, remark } = check;
  const facts = {
    Next: `${next}${command ? `: ${code(command)}` : ""}.`,
    Limits:
      limits &&
      Object.entries(limits)
        .map(([name, value]) => `${code(name)} ${value}`)
        .join(", "),
    Effects: effects?.join(", "),
    Needs: needs?.join(", "),
    Alerts: alerts && listOf(alerts),
    Findings: findings?.join(", "),
    Evidence: evidence,
  };
  const rows = Object.values(rules).map((rule) => {
    const message = rule.message === "{message}" ? "Pulse's own words" : code(rule.message);
    return `| ${cell(message)} | ${severityOf(rule)} |`;
  });
  return [
    `### ${code(id)}`,
    `${title}.${remark ? " It is no problem now, and is told only in an account of backups." : ""}`,
    rows.length > 0 && ["| Message | Severity |", "|---|---|", ...new Set(rows)].join("\n"),
    Object.entries(facts)
      .filter(([, value]) => value)
      .map(([name, value]) => `- **${name}:** ${value}`)
      .join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function checkReference({ CATALOGUE, EFFECTS }) {
  const effects = Object.entries(EFFECTS).map(([effect, meaning]) => `| ${effect} | ${meaning} |`);
  const parts = Object.entries(CATALOGUE).flatMap(([heading, checks]) => [`## ${heading}`, ...checks.map(section)]);
  return `${[INTRODUCTION, ["| Effect | Meaning |", "|---|---|", ...effects].join("\n"), ...parts].join("\n\n")}\n`;
}
