import { invalidArguments } from "../base/failure.ts";
import { asTexts } from "../base/json.ts";
import { subjectOf } from "../pulse/events/event.ts";
import { concerns } from "../pulse/events/filter.ts";
import type { ResourceIdentity } from "../pulse/resource-directory.ts";
import type { Surface } from "./surface.ts";

const MAX_SUBSCRIPTIONS = 1000;

/** The resources that a client has subscribed to. It listens to the event feed only while there is at least one. */
export class Subscriptions {
  private readonly byUri = new Map<string, { given: string; resource: Promise<ResourceIdentity> }>();
  private stop: (() => void) | undefined;

  constructor(
    private readonly surface: Surface,
    /** Tells the client of an update. It settles once the client has room for more, and never rejects. */
    private readonly announce: (uri: string) => Promise<void>,
  ) {
    surface.client.onClose(() => this.stop?.());
  }

  async add(uri: string): Promise<void> {
    await this.surface.client.runtime.pulse.live.ready();
    this.follow(uri);
  }

  /** Subscribes to those of `uris` that are valid, and returns them. */
  async addPossible(uris: unknown[]): Promise<string[]> {
    await this.surface.client.runtime.pulse.live.ready();
    return asTexts([...new Set(uris)].slice(0, MAX_SUBSCRIPTIONS)).filter((uri) => {
      try {
        this.follow(uri);
        return true;
      } catch {
        return false;
      }
    });
  }

  private follow(uri: string): void {
    const { client, resources } = this.surface;
    const { fleet, feed, directory } = client.runtime.pulse;
    const given = resources.idOf(uri);
    if (this.byUri.size >= MAX_SUBSCRIPTIONS)
      throw invalidArguments(`There are ${MAX_SUBSCRIPTIONS} subscriptions already. End some first.`);
    if (client.closing.aborted) return;
    const resource = fleet
      .resolve(given, { signal: client.closing, exact: true })
      .catch(() => ({ id: given, name: given }));
    this.byUri.set(uri, { given, resource });
    this.stop ??= feed.listen(client, async (event) => {
      for (const [subscribed, each] of this.byUri) {
        const isAffected = subjectOf(event) === each.given || (await concerns(event, await each.resource, directory));
        if (isAffected) await this.announce(subscribed);
      }
    });
  }

  remove(uri: string): void {
    this.byUri.delete(uri);
    if (this.byUri.size > 0) return;
    this.stop?.();
    this.stop = undefined;
  }
}
