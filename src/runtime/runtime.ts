import type { Clock } from "../base/clock.ts";
import type { Manifest } from "../pulse/manifest/manifest.ts";
import type { RuntimeContext } from "./call-context.ts";
import { Catalogue } from "./catalogue.ts";
import { SnapshotPool } from "./paging/snapshots.ts";
import { createPulse, type Pulse, type PulseOptions } from "./pulse.ts";
import { QuestionMemory } from "./question-memory.ts";
import type { Settings } from "./settings.ts";
import type { Tool } from "./tool.ts";
import type { AuditLog } from "./writes/audit-log.ts";
import { SeenNodes } from "./writes/seen-nodes.ts";

interface RuntimeOptions extends PulseOptions {
  /** Lists every tool that could be offered for a manifest. The manifest is `undefined` until Pulse has sent it. */
  toolsOf(manifest: Manifest | undefined): (() => Tool)[];
  audit: AuditLog | undefined;
}

/** The state that lasts as long as the process. It serves any number of clients. */
export class Runtime implements RuntimeContext {
  readonly clock: Clock;
  readonly settings: Settings;
  readonly audit: AuditLog | undefined;
  readonly pulse: Pulse;
  readonly catalogue: Catalogue;
  readonly snapshots: SnapshotPool;
  /** The lists of nodes that any client has read. */
  readonly nodes = new SeenNodes();
  readonly questionMemory: QuestionMemory;

  constructor(options: RuntimeOptions) {
    this.clock = options.clock;
    this.settings = options.settings;
    this.audit = options.audit;
    this.pulse = createPulse(options);
    this.catalogue = new Catalogue(this.pulse.live, options.toolsOf, options.settings, options.log);
    this.snapshots = new SnapshotPool(options.clock);
    this.questionMemory = new QuestionMemory(options.clock);
    void this.pulse.live.load();
  }
}
