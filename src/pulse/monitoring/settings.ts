// How Pulse itself is set up. Only the alert settings can be read without the scope settings:read.
import * as z from "zod";
import { dictionary, flag, list, number, part, rows, text, time } from "./lenient.ts";

/** A trigger of zero switches that alert off. */
const threshold = part({ trigger: number });
const backupLimits = { warningDays: number, criticalDays: number, freshHours: number, staleHours: number };

// Limits that are plain numbers. Zero switches the alert off.
const smartLimits = {
  smartHealthFailure: number,
  smartReallocated: number,
  smartPending: number,
  smartUncorrectable: number,
  smartMediaErrors: number,
  smartLifeWarning: number,
  smartLifeCritical: number,
  smartSpareWarning: number,
  smartSpareCritical: number,
};
const dockerLimits = { restartCount: number, serviceWarnGapPercent: number, serviceCriticalGapPercent: number };
const mailLimits = {
  queueTotalWarning: number,
  deferredQueueWarn: number,
  holdQueueWarn: number,
  oldestMessageWarnMins: number,
};
export type NamedLimit = keyof (typeof smartLimits & typeof dockerLimits & typeof mailLimits);

const thresholds = part({
  disabled: flag,
  disableConnectivity: flag,
  backup: part({ enabled: flag, ...backupLimits }),
  ...smartLimits,
  cpu: threshold,
  memory: threshold,
  disk: threshold,
  usage: threshold,
  temperature: threshold,
});

export const ALERT_SETTINGS = {
  path: "/api/alerts/config",
  schema: z.object({
    // An answer without this field is not the settings, and must not read as "all is switched on".
    enabled: z.boolean(),
    activationState: text,
    backupDefaults: part({ ...backupLimits, ignoreVMIDs: list(text), alertOrphaned: flag }),

    guestDefaults: thresholds,
    nodeDefaults: thresholds,
    agentDefaults: thresholds,
    pbsDefaults: thresholds,
    dockerDefaults: part({
      cpu: threshold,
      memory: threshold,
      disk: threshold,
      stateDisableConnectivity: flag,
      ...dockerLimits,
    }),
    kubernetesDefaults: thresholds,
    truenasDefaults: thresholds,
    vmwareDefaults: thresholds,
    storageDefault: threshold,
    diskTempByType: dictionary(threshold),
    pmgDefaults: part(mailLimits),

    overrides: dictionary(thresholds),
    customRules: list(part({ enabled: flag, thresholds })),
    ignoredGuestPrefixes: list(text),
    guestTagWhitelist: list(text),
    guestTagBlacklist: list(text),
    dockerIgnoredContainerPrefixes: list(text),
    dockerMutedContainerHosts: dictionary(flag),

    disableAllNodes: flag,
    disableAllGuests: flag,
    disableAllAgents: flag,
    disableAllStorage: flag,
    disableAllPBS: flag,
    disableAllPMG: flag,
    disableAllDockerHosts: flag,
    disableAllDockerContainers: flag,
    disableAllDockerServices: flag,
    disableAllKubernetes: flag,
    disableAllTrueNAS: flag,
    disableAllVMware: flag,
    disableAllNodesOffline: flag,
    disableAllGuestsOffline: flag,
    disableAllAgentsOffline: flag,
    disableAllPBSOffline: flag,
    disableAllPMGOffline: flag,
    disableAllDockerHostsOffline: flag,
  }),
};

export const CONNECTIONS = {
  path: "/api/connections",
  schema: z.object({
    connections: rows(
      z.object({
        type: text,
        name: text,
        state: text,
        stateReason: text,
        enabled: flag,
        lastSeen: time,
        lastError: part({ message: text }),
      }),
    ),
  }),
};

/** Its `overall_healthy` is true even with no destination at all, so it is not read. */
export const NOTIFICATION_HEALTH = {
  path: "/api/notifications/health",
  schema: z.object({ email: z.object({ enabled: flag }), webhooks: part({ enabled: number }) }),
};

/** The one kind of destination that the health route leaves out. */
export const APPRISE = { path: "/api/notifications/apprise", schema: z.object({ enabled: flag }) };

/** Each attempt to send a notification in the last week, newest first. */
export const DELIVERY_LOG = {
  path: "/api/notifications/delivery-log",
  schema: z.object({
    entries: rows(z.object({ alertIds: list(text), success: flag, failureClass: text, timestamp: time })),
  }),
};

export const STATE_SUMMARY = { path: "/api/state/summary", schema: z.object({ activeAlerts: z.number() }) };

/** It has Pulse's alerts about itself, and who acknowledged each alert. At 20 KB an alert, it is read only for those. */
export const ACTIVE_ALERTS = {
  path: "/api/alerts/active",
  schema: rows(
    z.object({
      id: text,
      level: text,
      resourceId: text,
      resourceName: text,
      message: text,
      startTime: time,
      acknowledged: flag,
      ackUser: text,
    }),
  ),
};
