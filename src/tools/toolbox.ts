import { messageOf } from "../base/failure.ts";
import type { Log } from "../base/log.ts";
import type { PulseClient } from "../pulse/http/client.ts";
import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";
import type { Manifest } from "../pulse/manifest/manifest.ts";
import { capabilityTool } from "./capability-tool.ts";
import { ListedTool } from "./listed-tool.ts";
import { type Exclusion, exclusionOf, type Policy, unknownToolsets } from "./policy.ts";
import type { Tool, ToolFamily } from "./tool.ts";

interface ToolboxOptions {
  client: PulseClient;
  live: LiveManifest;
  families: ToolFamily[];
  policy: Policy;
  log: Log;
  /** The one tool that is there whatever Pulse or the policy say. */
  status: (toolbox: Toolbox) => Tool;
}

/** The tools on offer now: the one allowlist, for listing and for calling. */
export class Toolbox {
  listed = new Map<string, ListedTool>();
  hidden = new Map<string, Exclusion & { tool: Tool }>();
  warnings: string[] = [];
  private readonly status: ListedTool;

  constructor(private readonly options: ToolboxOptions) {
    this.status = new ListedTool(options.status(this), false);
    this.rebuild();
    options.live.onChange(() => this.rebuild());
  }

  private rebuild(): void {
    const { live, policy, log } = this.options;
    const { manifest, token } = live;
    const logged = this.warnings;
    this.listed = new Map();
    this.hidden = new Map();
    this.warnings = manifest ? unknownToolsets(manifest, policy.toolsets) : [];
    for (const tool of manifest?.affordances.tools ? this.toolsOf(manifest) : []) {
      const exclusion = exclusionOf(tool, policy, token.scopes);
      try {
        if (exclusion) this.hidden.set(tool.name, { ...exclusion, tool });
        else this.listed.set(tool.name, new ListedTool(tool, manifest?.affordances.capabilityMetadata === true));
      } catch (error) {
        this.warnings.push(`Skipped capability ${tool.name}: its schema cannot be read (${messageOf(error)}).`);
      }
    }
    this.listed.set(this.status.tool.name, this.status);
    for (const warning of this.warnings) if (!logged.includes(warning)) log(warning);
  }

  private toolsOf(manifest: Manifest): Tool[] {
    const { client, families } = this.options;
    const plain = manifest.capabilities.map((capability) => capabilityTool(client, capability));
    const special = families.flatMap((family) => family(manifest));
    return [...new Map([...plain, ...special].map((tool) => [tool.name, tool])).values()];
  }
}
