import { alertOn, row } from "../../../support/checks.ts";

const rows = [row("vm", "web")];
const alerted = (kind) => ({ rows, alerts: [alertOn("web", kind)] });
const named = (...kinds) => [
  ["another kind of alert passes", alerted("cpu")],
  ...kinds.map((kind) => [kind, alerted(kind), `warning: ${kind}`]),
];

export default {
  "container.update": named("docker-container-update"),
  "snapshot.old": named("snapshot-age"),
  "io.high": named("diskRead", "diskWrite", "networkIn", "networkOut"),
  "mail.unusual": named("anomaly-spamIn", "anomaly-virusOut", "quarantine-spam", "quarantine-virus"),
  "alert.other": [
    ...named("new-kind"),
    [
      "its resource need not be listed",
      { rows, alerts: [alertOn("gone", "new-kind", { severity: "critical", message: "Odd" })] },
      "critical: Odd",
    ],
  ],
  "pulse.itself": [
    ["none", { ownAlerts: [] }],
    ["one", { ownAlerts: [{ id: "a", severity: "critical", state: "open", message: "No mail" }] }, "critical: No mail"],
  ],
  "patrol.finding": [
    ["none", { rows, findings: [] }],
    ...["web", "gone"].map((id) => [
      `one about ${id}`,
      { rows, findings: [{ id: "f", subject: { id }, severity: "warning", title: "Slow" }] },
      "warning: Slow",
    ]),
  ],
};
