import { type DemoRoute, route } from "./route.ts";

const threshold = (trigger: number): object => ({ trigger, clear: Math.max(0, trigger - 5) });
const USUAL = { cpu: threshold(80), memory: threshold(85), disk: threshold(90) };
const OFF = { cpu: threshold(0), memory: threshold(0), disk: threshold(0) };

/** The part of a new install's alert settings that the adapter reads. */
const NEW_INSTALL = {
  enabled: true,
  activationState: "pending_review",
  guestDefaults: USUAL,
  nodeDefaults: { ...USUAL, temperature: threshold(80) },
  agentDefaults: USUAL,
  storageDefault: threshold(85),
  dockerDefaults: OFF,
  backupDefaults: { enabled: false, freshHours: 24, staleHours: 72, alertOrphaned: true },
  overrides: {},
};

export const settingsRoutes: DemoRoute[] = [
  route("GET /api/alerts/config", "monitoring:read", ({ world }) => [200, { ...NEW_INSTALL, ...world.alertSettings }]),
  route("GET /api/connections", "settings:read", () => [200, { connections: [] }]),
  route("GET /api/notifications/health", "settings:read", () => [
    200,
    { email: { enabled: false }, webhooks: { enabled: 0 } },
  ]),
  route("GET /api/notifications/apprise", "settings:read", () => [200, { enabled: false }]),
  route("GET /api/notifications/delivery-log", "settings:read", () => [200, { entries: [] }]),
];
