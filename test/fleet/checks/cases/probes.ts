import { ago, only, row } from "../../../support/checks.ts";

const DAY = 86_400_000;
const passing = {
  targetId: "t",
  name: "site",
  enabled: true,
  available: true,
  lastChecked: ago(0),
  failureThreshold: 2,
};
const failing = { available: false, consecutiveFailures: 2, lastError: "timed out" };
const endpointRow = (fields, rest = {}) =>
  row("network-endpoint", "site", { availability: { ...passing, ...fields }, ...rest });
const endpoint = (fields, rest = {}) => ({ rows: [endpointRow(fields, rest)] });
const hostRow = (checks, rest = {}) =>
  row("agent", "web", { availabilityChecks: checks.map((each) => ({ ...passing, ...each })), ...rest });
const incident = (code) => ({ incidents: [{ code, severity: "critical", summary: code }] });
const unanswered = { available: false, probeOutcome: "indeterminate" };
const certificate = (days, trustStatus = "trusted") => ({
  certificateMonitoring: true,
  certificate: { notAfter: ago(-days * DAY), trustStatus },
});

export default {
  "probe.failing": [
    ["a check that passes passes", endpoint({})],
    ["an endpoint with no check passes", only("network-endpoint")],
    ["one at its threshold is critical", endpoint(failing), "critical: The check fails: timed out"],
    [
      "one with no threshold fails at once",
      endpoint({ ...failing, consecutiveFailures: 1, failureThreshold: undefined }),
      "critical: The check fails: timed out",
    ],
    [
      "one below it is minor",
      endpoint({ ...failing, consecutiveFailures: 1 }),
      "warning minor: The check has failed 1 of the 2 times that count: timed out",
    ],
    ["Pulse's incident is not repeated", endpoint(failing, incident("availability_unreachable"))],
    [
      "a certificate's incident does not hide a failure",
      endpoint(failing, incident("certificate_expired")),
      "critical: The check fails: timed out",
    ],
    ["one that is off is minor", endpoint({ ...failing, enabled: false }), "info minor: The check is switched off"],
    [
      "a new one is minor",
      endpoint({ available: false, lastChecked: undefined }),
      "unknown minor: The check has not run yet",
    ],
    ["one that ran with no result is unknown", endpoint({ available: false }), "unknown: The check has no result"],
    [
      "so is one that could not run",
      endpoint({ available: false, lastChecked: undefined, lastError: "no agent" }),
      "unknown: The check has no result: no agent",
    ],
    [
      "so is one whose agent is silent",
      endpoint({ ...failing, ...unanswered }),
      "unknown: The check has no result: timed out",
    ],
    ["so is an unanswered one that is not UDP", endpoint(unanswered), "unknown: The check has no result"],
    [
      "so is a UDP check that must be answered",
      endpoint({ ...unanswered, protocol: "udp", lastError: "silence" }),
      "unknown: The check has no result: silence",
    ],
    [
      "one that need not be is minor",
      endpoint({ ...unanswered, protocol: "udp" }),
      "info minor: The check gets no answer, so its port is open or filtered",
    ],
    [
      "a host's checks are named, whatever its other incidents",
      {
        rows: [
          hostRow([{}, { ...failing, enabled: false }, { ...failing, targetId: "u", name: "ssh" }], incident("other")),
        ],
      },
      "critical: Its check ssh fails: timed out",
    ],
    [
      "one that has a row of its own is told there",
      { rows: [endpointRow(failing), hostRow([failing])] },
      "critical: The check fails: timed out",
    ],
    [
      "a namesake's row is not its own",
      { rows: [endpointRow({ targetId: "u" }), hostRow([failing])] },
      "critical: Its check site fails: timed out",
    ],
  ],

  "probe.certificate": [
    ["one with 31 days left passes", endpoint(certificate(31))],
    ["a self-signed one passes", endpoint(certificate(900, "self-signed"))],
    ["one with no end passes", endpoint({ certificateMonitoring: true, certificate: { trustStatus: "trusted" } })],
    ["a check that is off is not judged", endpoint({ ...certificate(5), enabled: false })],
    ["nor one that is told not to watch it", endpoint({ ...certificate(5), certificateMonitoring: false })],
    ["Pulse's incident is not repeated", endpoint(certificate(5), incident("certificate_expiring"))],
    [
      "30 days are a warning, even while the check fails",
      endpoint(certificate(30), incident("availability_unreachable")),
      "warning: Its certificate expires in 30d",
    ],
    [
      "the check's longer warning counts",
      endpoint({ ...certificate(40), certificateExpiryWarningDays: 45 }),
      "warning: Its certificate expires in 40d",
    ],
    ["so does its shorter one", endpoint({ ...certificate(20), certificateExpiryWarningDays: 14 })],
    [
      "one that has expired since it was seen is critical",
      endpoint(certificate(-3)),
      "critical: Its certificate expired 3d ago",
    ],
    ...["untrusted", "not-yet-valid"].map((state) => [
      `${state} is critical`,
      endpoint(certificate(90, state)),
      `critical: Its certificate is in the state "${state}"`,
    ]),
    [
      "a new trust is unknown",
      endpoint(certificate(90, "odd")),
      `unknown: Its certificate is in the state "odd", which pulse-mcp does not know`,
    ],
    [
      "one that is no longer watched is minor",
      endpoint({ ...certificate(5), certificateMonitoring: undefined, certificateExpiryWarningDays: 30 }),
      "info minor: Its certificate expires in 5d",
    ],
    [
      "an older Pulse, which has neither field, watches it",
      endpoint({ ...certificate(5), certificateMonitoring: undefined }),
      "warning: Its certificate expires in 5d",
    ],
  ],
};
