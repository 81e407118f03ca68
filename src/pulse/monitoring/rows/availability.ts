import { flag, number, part, text, time } from "../lenient.ts";

export const availability = part({
  targetId: text,
  linkedResourceId: text,
  name: text,
  address: text,
  protocol: text,
  enabled: flag,
  available: flag,
  probeOutcome: text,
  probeAgentId: text,
  lastChecked: time,
  lastSuccess: time,
  lastError: text,
  consecutiveFailures: number,
  failureThreshold: number,
  pollIntervalSeconds: number,
  certificateMonitoring: flag,
  certificateExpiryWarningDays: number,
  certificate: part({ notAfter: time, trustStatus: text, trustError: text }),
});
