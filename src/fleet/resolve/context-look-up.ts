import { mapConcurrently } from "../../base/concurrently.ts";
import { toFailure } from "../../base/failure.ts";
import { asObjects, asText } from "../../base/json.ts";
import { nearest } from "../../base/text.ts";
import { fillPath } from "../../pulse/http/route.ts";
import { findCapability } from "../../pulse/manifest/manifest.ts";
import { isCanonicalId } from "../../pulse/resource-directory.ts";
import {
  connectionNeedsNode,
  isClusterTakenForCeph,
  isNamed,
  isSpeltLike,
  MAX_CANDIDATES,
  nameContains,
  notFound,
  type Resolved,
  tidy,
  undecided,
  vmidIn,
} from "../model/names.ts";
import { isHost } from "../model/types.ts";
import type { FleetOptions } from "../read/options.ts";

/** A VMID or a host name is only in each resource's own context, which costs a request. */
const MAX_CONTEXTS = 60;

interface Listed extends Resolved {
  type: string | undefined;
  technology: string | undefined;
}

/** Finds a resource through the manifest's routes. */
export class ContextLookUp {
  /** Set once Pulse has taken the text for a Ceph row, which shows that it is the name of a cluster. */
  private isCluster = false;

  constructor(
    private readonly options: FleetOptions,
    private readonly how: { signal?: AbortSignal | undefined; exact?: boolean | undefined },
  ) {}

  async find(given: string): Promise<Resolved> {
    const text = tidy(given);
    const direct = isCanonicalId(text) ? await this.askPulse(text) : undefined;
    if (direct) return direct;
    const fleet = await this.fleet().catch(async (error) => (await this.askPulse(text)) ?? Promise.reject(error));
    if (!Array.isArray(fleet)) return fleet;

    const vmid = vmidIn(text);
    const named = fleet.filter(({ id, name }) => id === text || isNamed(name, text));
    const alias = named.length === 0 && !vmid ? await this.askPulse(text) : undefined;
    if (alias) return alias;
    const guests = fleet.filter(({ technology }) => technology === "qemu" || technology === "lxc");
    const hosts = named.length > 0 ? [] : fleet.filter(isHost);
    const { having, sawAll } = vmid
      ? await this.withFact(guests, /^Proxmox VMID$/, vmid)
      : await this.withFact(hosts, /^Proxmox node$|hostname$/i, text);

    const matches = [...new Set([...named, ...having])];
    const partly = matches.length === 0;
    if (partly && !vmid && (this.how.exact || this.isCluster)) await this.refuseGroup(text);
    if (partly && this.isCluster)
      throw connectionNeedsNode(
        text,
        hosts.filter(({ technology }) => technology === "proxmox"),
      );
    const found = partly && !vmid ? similarIn(fleet, text) : matches;
    const [first] = found;
    const doubt = vmid !== undefined && !sawAll;
    if (!first) {
      const whereToLook = this.options.insights
        ? "Search with find_resources."
        : "Check the name in Pulse, or with get_fleet_context if you have that tool.";
      const advice = doubt ? "Without --insights, not every VMID shows: give the name." : whereToLook;
      const nearestName = vmid
        ? undefined
        : nearest(
            text,
            fleet.flatMap(({ name }) => name ?? []),
          );
      throw notFound(
        text,
        advice,
        fleet.filter(({ name }) => name === nearestName),
      );
    }
    if (found.length === 1 && !(this.how.exact && (partly || doubt))) return { id: first.id, name: first.name };
    const candidates = await mapConcurrently(found.slice(0, MAX_CANDIDATES), async ({ id, name, type }) => {
      return { id, name, type, host: (await this.facts(id, /^Parent name$/))[0] };
    });
    throw undecided(text, found.length, candidates, partly);
  }

  private async refuseGroup(text: string): Promise<void> {
    const { needsNode } = await import("./group-names.ts");
    const refusal = await needsNode(this.options, text, this.how.signal);
    if (refusal) throw refusal;
  }

  /** Pulse itself knows its platforms' ids, and some names. */
  private async askPulse(text: string): Promise<Resolved | undefined> {
    const found = await this.options.directory.resolve(text, { signal: this.how.signal }).catch((error) => {
      const { code, info } = toFailure(error);
      if (info.status !== 404 && code !== "invalid_arguments") throw error;
      return undefined;
    });
    this.isCluster = found !== undefined && isClusterTakenForCeph(found, text);
    return this.isCluster ? undefined : found;
  }

  private path(capability: string, fallback: string): string {
    return findCapability(this.options.live.manifest, capability)?.path ?? fallback;
  }

  private async fleet(): Promise<Listed[]> {
    const path = this.path("get_fleet_context", "/api/agent/fleet-context");
    const { resources } = await this.options.http.get(path, { signal: this.how.signal });
    return asObjects(resources).map(({ canonicalId, resourceName, resourceType, technology }) => ({
      id: String(canonicalId),
      name: asText(resourceName),
      type: asText(resourceType),
      technology: asText(technology),
    }));
  }

  private async withFact(
    resources: Listed[],
    label: RegExp,
    value: string,
  ): Promise<{ having: Listed[]; sawAll: boolean }> {
    if (resources.length > MAX_CONTEXTS) return { having: [], sawAll: false };
    const values = await mapConcurrently(resources, ({ id }) => this.facts(id, label));
    return {
      having: resources.filter((_, index) => values[index]?.some((each) => isNamed(each, value))),
      // Pulse redacts the VMID of a guest that it holds to be sensitive.
      sawAll: values.every((facts) => facts.some((each) => vmidIn(each))),
    };
  }

  private async facts(resourceId: string, label: RegExp): Promise<string[]> {
    const template = this.path("get_resource_context", "/api/agent/resource-context/{resourceId}");
    const context = await this.options.http
      .get(fillPath(template, { resourceId }), { signal: this.how.signal })
      .catch((error) => (toFailure(error).info.status === 404 ? { contextSections: [] } : Promise.reject(error)));
    return asObjects(context.contextSections)
      .flatMap(({ facts }) => asObjects(facts))
      .flatMap((fact) => (label.test(String(fact.label)) ? (asText(fact.value) ?? []) : []));
  }
}

function similarIn(fleet: Listed[], text: string): Listed[] {
  const speltAlike = fleet.filter(({ name }) => isSpeltLike(name, text));
  return speltAlike.length > 0 ? speltAlike : fleet.filter(({ name }) => nameContains(name, text));
}
