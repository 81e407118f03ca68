import { Failure, invalidArguments } from "../base/failure.ts";
import { asNumber, asObject, asObjects, asText, type JsonObject } from "../base/json.ts";
import { cached, RecentMap } from "../base/recent-map.ts";
import { SECOND } from "../base/time.ts";
import { fillPath } from "../pulse/http/route.ts";
import { type Capability, findCapability } from "../pulse/manifest/manifest.ts";
import { allowsScope } from "../pulse/manifest/scopes.ts";
import { Snapshots } from "../runtime/snapshots.ts";
import { callCapability } from "../tools/capability-tool.ts";
import type { Session } from "../tools/session.ts";

const PREFIX = "pulse://resource/";
const MIME_TYPE = "application/json";
const PAGE_SIZE = 100;
const ROW_BYTES = 200;

export interface FleetEntry {
  id: string;
  name: string;
  description: string;
}

/** Pulse's resources as MCP resources. */
export class Resources {
  private readonly snapshots = new Snapshots<FleetEntry[]>();
  private readonly recentFleet = new RecentMap<Promise<FleetEntry[]>>(1, 30 * SECOND);

  constructor(private readonly session: Session) {}

  get offered(): boolean {
    return this.capability("get_resource_context") !== undefined;
  }

  templates(): JsonObject {
    const template = {
      uriTemplate: `${PREFIX}{id}`,
      name: "resource",
      title: "Pulse resource",
      description: "A resource's identity, operator state, findings and recent actions.",
      mimeType: MIME_TYPE,
    };
    return { resourceTemplates: this.offered ? [template] : [] };
  }

  async list(cursor: unknown): Promise<JsonObject> {
    let [id, offset = "0"] = cursor ? String(cursor).split("_") : [];
    const fleet = id === undefined ? await this.readFleet() : this.snapshots.get(id);
    if (!fleet || !/^\d+$/.test(offset))
      throw new Failure("cursor_expired", "That cursor has expired. List again without it.");
    const end = Number(offset) + PAGE_SIZE;
    const resources = fleet.slice(Number(offset), end).map((entry) => ({
      uri: uriOf(entry.id),
      name: entry.name,
      description: entry.description,
      mimeType: MIME_TYPE,
    }));
    if (end >= fleet.length) return { resources };
    id ??= this.snapshots.add(fleet, fleet.length * ROW_BYTES);
    return { resources, nextCursor: `${id}_${end}` };
  }

  async read(uri: unknown, signal: AbortSignal): Promise<JsonObject> {
    const { client, pager, budget } = this.session;
    const resourceId = this.idOf(uri);
    const capability = this.capability("get_resource_context") as Capability;
    const answer = await callCapability(client, capability, { resourceId }, { signal });
    return {
      contents: [{ uri, mimeType: MIME_TYPE, text: pager.fit(capability.name, answer, budget).content[0]?.text }],
    };
  }

  /** Completion asks on every keystroke, so it shares one reading of the fleet. */
  fleet(): Promise<FleetEntry[]> {
    return cached(this.recentFleet, "fleet", () => this.readFleet());
  }

  /** The id in a resource's URI. Throws if there is none, or if resources are not on offer. */
  idOf(uri: unknown): string {
    this.session.live.throwIfUnloaded();
    if (!this.offered) throw invalidArguments("Pulse offers this adapter, or this token, no resources.");
    const fault = invalidArguments(`A resource's URI is ${PREFIX} followed by its escaped id.`);
    if (typeof uri !== "string" || !uri.startsWith(PREFIX)) throw fault;
    let id: string;
    try {
      id = decodeURIComponent(uri.slice(PREFIX.length));
    } catch {
      throw fault;
    }
    fillPath("{id}", { id });
    return id;
  }

  private async readFleet(): Promise<FleetEntry[]> {
    const { client, live } = this.session;
    live.throwIfUnloaded();
    const capability = this.offered ? this.capability("get_fleet_context") : undefined;
    const rows = capability ? asObjects((await client.get(capability.path)).resources) : [];
    return rows.flatMap((row) => {
      const id = asText(row.canonicalId);
      return id ? [{ id, name: asText(row.resourceName) ?? id, description: describe(row) }] : [];
    });
  }

  private capability(name: string): Capability | undefined {
    const { manifest, token } = this.session.live;
    const capability = manifest?.affordances.resources ? findCapability(manifest, name) : undefined;
    return allowsScope(token.scopes, capability?.scope) ? capability : undefined;
  }
}

function uriOf(id: string): string {
  return PREFIX + encodeURIComponent(id.toWellFormed()).replaceAll("%3A", ":");
}

function describe(row: JsonObject): string {
  const { total, critical } = asObject(row.findings);
  const approvals = asNumber(row.pendingApprovalCount);
  const parts = [
    row.resourceType,
    row.technology,
    total && `findings: ${total} (${critical ?? 0} critical)`,
    approvals && `pending approvals: ${approvals}`,
  ];
  return parts.filter(Boolean).join("; ");
}
