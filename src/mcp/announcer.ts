import type { LiveManifest } from "../pulse/manifest/live-manifest.ts";

/** Sends `list_changed` for one list, when it differs from what the client may have seen. */
export class Announcer<List> {
  private known: List | undefined;

  constructor(
    live: LiveManifest,
    private readonly current: () => List,
    announce: () => void,
  ) {
    const beforeManifest = current();
    live.onChange(() => {
      const now = current();
      // On a clean start the client's first list waits for the manifest, so there is nothing to announce.
      const known = this.known ?? (live.attempts > 1 ? beforeManifest : now);
      this.known = now;
      if (known !== now && JSON.stringify(known) !== JSON.stringify(now)) announce();
    });
  }

  /** The list, noted as seen. */
  serve(): List {
    this.known = this.current();
    return this.known;
  }
}
