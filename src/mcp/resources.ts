import { Failure, invalidArguments } from "../base/failure.ts";
import { asNumber, asObject, asObjects, asText, type JsonObject } from "../base/json.ts";
import { cached, RecentMap } from "../base/recent-map.ts";
import { clip } from "../base/text.ts";
import { SECOND } from "../base/time.ts";
import { fillPath } from "../pulse/http/route.ts";
import type { Caller } from "../runtime/call.ts";
import type { OfferedTool } from "../runtime/catalogue.ts";
import type { Client } from "../runtime/client.ts";
import type { Snapshots } from "../runtime/paging/snapshots.ts";
import { readThrough } from "../runtime/pipeline.ts";
import { budgetFor } from "../runtime/settings.ts";

const PREFIX = "pulse://resource/";
const MIME_TYPE = "application/json";
const PAGE_SIZE = 100;
const ROW_MEMORY = 400;
const MAX_TEXT = 200;

export interface ListedResource {
  id: string;
  name: string;
  description: string;
}

/**
 * Offers Pulse's resources as MCP resources. They are read through tools, so they are offered only if those tools are
 * allowed.
 */
export class Resources {
  private readonly snapshots: Snapshots<ListedResource[]>;
  private readonly recent: RecentMap<Promise<ListedResource[]>>;

  constructor(private readonly client: Client) {
    this.snapshots = client.newSnapshots("resources");
    this.recent = new RecentMap(1, { clock: client.runtime.clock, maxAge: 30 * SECOND });
  }

  get offered(): boolean {
    return this.reader("get_resource_context") !== undefined;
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

  /** Lists one page of resources. The entries in `first` are put before those of the fleet. */
  async list(cursor: unknown, caller: Caller, first: JsonObject[]): Promise<JsonObject> {
    let [id, offset = "0"] = cursor ? String(cursor).split("_") : [];
    const fleet = id === undefined ? await this.readFleet(caller) : this.snapshots.get(id);
    if (!fleet || !/^\d+$/.test(offset))
      throw new Failure("cursor_expired", "That cursor has expired. List again without it.");
    const end = Number(offset) + PAGE_SIZE;
    const page = fleet.slice(Number(offset), end).map((resource) => ({
      uri: uriOf(resource.id),
      name: resource.name,
      description: resource.description,
      mimeType: MIME_TYPE,
    }));
    const resources = [...first, ...page];
    if (end >= fleet.length) return { resources };
    id ??= this.snapshots.add(fleet, fleet.length * ROW_MEMORY);
    return { resources, nextCursor: `${id}_${end}` };
  }

  async read(uri: unknown, caller: Caller): Promise<JsonObject> {
    const { client } = this;
    const resourceId = this.idOf(uri);
    const reader = this.reader("get_resource_context") as OfferedTool;
    const answer = await readThrough(client, reader, { resourceId }, caller);
    const { content } = client.pager.fit(reader.tool.name, answer, budgetFor(client.runtime.settings, caller.name));
    return { contents: [{ uri, mimeType: MIME_TYPE, text: content[0]?.text }] };
  }

  /**
   * A client asks for completions on every keystroke. Those requests share one reading of the fleet, so none of them
   * may cancel it.
   */
  recentFleet(caller: Caller): Promise<ListedResource[]> {
    return cached(this.recent, "fleet", () => this.readFleet({ ...caller, signal: new AbortController().signal }));
  }

  /** The id in a resource's URI. Throws if there is none, or if resources are not on offer. */
  idOf(uri: unknown): string {
    this.client.runtime.pulse.live.throwIfUnloaded();
    if (!this.offered)
      throw invalidArguments(
        "No resources are on offer: Pulse, the token or --toolsets leaves out get_resource_context.",
      );
    const fault = invalidArguments(`A resource's URI is ${PREFIX} followed by its escaped id.`);
    if (typeof uri !== "string" || !uri.startsWith(PREFIX)) throw fault;
    let id: string;
    try {
      id = decodeURIComponent(uri.slice(PREFIX.length));
    } catch {
      throw fault;
    }
    // This throws for an id that could not be part of a path.
    fillPath("{id}", { id });
    return id;
  }

  private async readFleet(caller: Caller): Promise<ListedResource[]> {
    this.client.runtime.pulse.live.throwIfUnloaded();
    const reader = this.offered ? this.reader("get_fleet_context") : undefined;
    if (!reader) return [];
    const { body } = await readThrough(this.client, reader, {}, caller);
    return asObjects(body.resources).flatMap((row) => {
      const id = asText(row.canonicalId);
      if (!id || id.length > MAX_TEXT) return [];
      return [{ id, name: clip(asText(row.resourceName) ?? id, MAX_TEXT), description: clip(describe(row), MAX_TEXT) }];
    });
  }

  private reader(name: string): OfferedTool | undefined {
    const { pulse, catalogue } = this.client.runtime;
    return pulse.live.manifest?.affordances.resources ? catalogue.permitted.get(name) : undefined;
  }
}

function uriOf(id: string): string {
  return PREFIX + encodeURIComponent(id.toWellFormed()).replaceAll("%3A", ":");
}

function describe(row: JsonObject): string {
  const { total, critical } = asObject(row.findings);
  const alerts = asObject(row.alerts);
  const approvals = asNumber(row.pendingApprovalCount);
  const parts = [
    row.resourceType,
    row.technology,
    alerts.total && `alerts: ${alerts.total} (${alerts.critical ?? 0} critical)`,
    total && `findings: ${total} (${critical ?? 0} critical)`,
    approvals && `pending approvals: ${approvals}`,
  ];
  return parts.filter(Boolean).join("; ");
}
