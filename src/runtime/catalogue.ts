import { messageOf } from "../base/failure.ts";
import { type JsonObject, jsonBytes } from "../base/json.ts";
import { Listeners } from "../base/listeners.ts";
import type { Log } from "../base/log.ts";
import { clip } from "../base/text.ts";
import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import { findCapability, type Manifest } from "../pulse/manifest/manifest.ts";
import { Parameters } from "../schema/parameters.ts";
import { listingOf } from "./listing.ts";
import { type Candidate, type Exclusion, exclusionOf, unknownToolsets } from "./policy.ts";
import type { Settings } from "./settings.ts";
import type { Tool } from "./tool.ts";

/** Limits the listing of the manifest's tools, because a client puts the whole list into its model's context. */
const MAX_LISTING_BYTES = 180_000;
const MAX_WARNINGS = 20;

export interface OfferedTool {
  tool: Tool;
  parameters: Parameters;
  listing: JsonObject;
}

/** The tools that are on offer now. Listing, calling and reading resources all use this one allowlist. */
export class Catalogue {
  readonly changes = new Listeners();
  /** What the options and the token allow. */
  permitted = new Map<string, OfferedTool>();
  /** The same, unless Pulse's surface contract switches tools off. */
  listed = new Map<string, OfferedTool>();
  hidden = new Map<string, Exclusion & { tool: Tool }>();
  warnings: string[] = [];

  constructor(
    private readonly live: LiveManifest,
    private readonly toolsOf: (manifest: Manifest | undefined) => (() => Tool)[],
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.rebuild();
    live.changes.add(() => this.rebuild());
  }

  private rebuild(): void {
    const { manifest, token } = this.live;
    const warnings: string[] = [];
    const candidates = candidatesOf(this.toolsOf(manifest), manifest, warnings);
    this.permitted = new Map();
    this.hidden = new Map();
    let room = MAX_LISTING_BYTES;
    for (const candidate of candidates) {
      const { tool } = candidate;
      const exclusion = tool.buildsOn.length > 0 ? exclusionOf(candidate, this.settings, token.scopes) : undefined;
      if (exclusion) {
        this.hidden.set(tool.name, { ...exclusion, tool });
        continue;
      }
      const entry = offeredToolOf(tool, manifest);
      const bytes = tool.capability ? jsonBytes(entry.listing) : 0;
      if (bytes > room) {
        warnings.push(`Skipped capability ${tool.name}: the list of tools would be too long.`);
        continue;
      }
      this.permitted.set(tool.name, entry);
      room -= bytes;
    }
    const offered = ([, { tool }]: [string, OfferedTool]): boolean =>
      manifest?.affordances.tools || tool.buildsOn.length === 0;
    this.listed = new Map([...this.permitted].filter(offered));
    if (manifest) warnings.unshift(...unknownToolsets(candidates, this.settings));
    const logged = this.warnings;
    this.warnings = warnings.slice(0, MAX_WARNINGS);
    for (const warning of this.warnings) if (!logged.includes(warning)) this.log(warning);
    this.changes.notify();
  }
}

/**
 * Makes the tools, and keeps those whose capabilities are in the manifest. A tool that cannot be made is skipped with
 * a warning. If two have the same name, the later one is kept.
 */
export function candidatesOf(
  makers: (() => Tool)[],
  manifest: Manifest | undefined,
  warnings: string[] = [],
): Candidate[] {
  const byName = new Map<string, Candidate>();
  for (const make of makers) {
    try {
      const tool = make();
      const bases = tool.buildsOn.map((name) => findCapability(manifest, name));
      if (bases.includes(undefined)) continue;
      const toolset = tool.toolset ?? bases[0]?.category ?? "context";
      byName.set(tool.name, { tool, toolset, scopes: tool.scopes ?? bases.map((base) => base?.scope) });
    } catch (error) {
      warnings.push(clip(`Skipped capability ${messageOf(error)}.`, 300));
    }
  }
  return [...byName.values()];
}

function offeredToolOf(tool: Tool, manifest: Manifest | undefined): OfferedTool {
  const readOnly = tool.risk === "read";
  const parameters = new Parameters(tool.input, {
    readOnly,
    keepsBlanks: !readOnly && tool.capability !== undefined,
    pathNames: tool.capability?.pathNames ?? [],
    drops: tool.drops ?? [],
  });
  return { tool, parameters, listing: listingOf(tool, parameters, manifest?.affordances.capabilityMetadata === true) };
}
