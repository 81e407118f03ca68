import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../base/json.ts";
import { asObject } from "../base/json.ts";
import { type DemoResource, FINDINGS, homelab, nodes } from "./homelab.ts";
import { demoManifest, type Generation } from "./manifest.ts";
import { deletedGuests, untidyCorners } from "./untidy-corners.ts";

export interface DemoAction extends JsonObject {
  id: string;
  state: string;
  updatedAt: string;
  request: JsonObject;
  plan: JsonObject;
}

export function now(): string {
  return new Date().toISOString();
}

/** All that the simulated Pulse knows. Tests change it directly. */
export class World {
  readonly generation: Generation;
  manifest: JsonObject;
  manifestMaxAge = 300;
  /** Scopes by token. */
  tokens = new Map<string, string[]>();
  resources = [...homelab(), ...untidyCorners()];
  /** Guests that have backups, and no longer exist. */
  deletedGuests = deletedGuests(this.resources);
  /** What someone has made of an alert, by its id. */
  alertStates = new Map<string, string>();
  reopenedAlerts = new Set<string>();
  /** What Pulse's alert settings have in place of those of a new install. */
  alertSettings: JsonObject = {};
  /** Hours since Pulse last recorded a recovery point. */
  notRecordingFor = 0;
  nodes = nodes();
  findings: JsonObject[] = [];
  operatorStates = new Map<string, JsonObject>();
  actions = new Map<string, DemoAction>();
  /** The token that planned each action, by the action's id. */
  planners = new Map<string, string>();
  /** The lists of the declarative configuration that the demo has, with their secrets. */
  declared: Record<"availabilityTargets" | "webhooks", JsonObject[]> = {
    availabilityTargets: [
      { id: "router-ping", name: "Router", address: "192.0.2.1", protocol: "icmp", enabled: false },
    ],
    webhooks: [{ id: "family-chat", name: "Family chat", url: { value: "https://chat.example/hook" }, enabled: false }],
  };
  /** In milliseconds. */
  executionTime = 300;
  /** Settles when an agent next reports. Until then, Pulse shows a resource as it was before an action. */
  nextReport = (): Promise<unknown> => sleep(500, undefined, { ref: false });
  subscribers = new Set<ServerResponse>();
  lastEventId = 0;
  /** What 6.9 has announced of alerts and statuses, oldest first. */
  changes: JsonObject[] = [];
  /** The rows that actions have added to the timeline, newest first. */
  timeline: JsonObject[] = [];
  /** In seconds. */
  uptime = 9 * 3600;
  licensedFor: string[] = [];

  constructor(generation: Generation = "6.3") {
    this.generation = generation;
    this.manifest = demoManifest(generation);
    for (const resource of generation === "6.9" ? this.resources : [])
      if (resource.newerDocker)
        resource.row = { ...resource.row, docker: { ...asObject(resource.row?.docker), ...resource.newerDocker } };
    for (const finding of FINDINGS) this.raiseFinding(...finding);
    for (const finding of this.findings) finding.detected_at = new Date(Date.now() - 3_600_000).toISOString();
  }

  /** By canonical id, source id or name, as Pulse's agent routes do. */
  find(key: unknown): DemoResource | undefined {
    return this.resources.find(({ id, sourceId, name }) => key === id || key === sourceId || key === name);
  }

  openFindings(): JsonObject[] {
    return this.findings.filter(
      (finding) => !finding.resolved_at && !finding.dismissed_reason && !finding.snoozed_until,
    );
  }

  raiseFinding(resourceName: string, severity: string, title: string, recommendation = "Look into it."): string {
    const { id: resourceId, type } = this.find(resourceName) as DemoResource;
    const id = `finding-${this.findings.length + 1}`;
    const common = { severity, title, category: "reliability" };
    this.findings.push({
      id,
      ...common,
      resource_id: resourceId,
      resource_name: resourceName,
      resource_type: type,
      recommendation,
      detected_at: now(),
    });
    this.publish("finding.created", { findingId: id, resourceId, resourceName, ...common });
    return id;
  }

  /** Like Pulse, it keeps nothing for those who are not connected. */
  publish(kind: string, payload?: JsonObject): void {
    const id = ++this.lastEventId;
    const frame = `event: ${kind}\nid: ${id}\ndata: ${JSON.stringify({ kind, id, at: now(), payload })}\n\n`;
    for (const subscriber of this.subscribers) subscriber.write(frame);
  }
}
