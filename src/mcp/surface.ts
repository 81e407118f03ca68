import { crc32 } from "node:zlib";
import { invalidArguments } from "../base/failure.ts";
import { asObject, asText, type JsonObject } from "../base/json.ts";
import { VERSION } from "../base/version.ts";
import type { Caller } from "../runtime/call.ts";
import type { Client } from "../runtime/client.ts";
import type { UserReply } from "../runtime/writes/consent.ts";
import { complete } from "./completion.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { Resources } from "./resources.ts";
import { declaresViews, listingWithView, listViews, readView } from "./views.ts";

export const SERVER_INFO = { name: "pulse-mcp", version: VERSION };

export const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
};

/** The form needs a required field, because a client may accept an empty form without asking its user. */
export const CONSENT_FORM = {
  type: "object" as const,
  properties: { confirm: { type: "boolean" as const, title: "Yes, go ahead" } },
  required: ["confirm"],
};

export type ListName = "tools" | "prompts" | "resources";
type Handler = (params: JsonObject, caller: Caller) => JsonObject | Promise<JsonObject>;

/** The lists' fingerprints are the same for every client, so they are computed once for each state of the catalogue. */
const fingerprints = new WeakMap<object, Partial<Record<ListName, number>>>();

/**
 * The lists, prompts and resources that one client is offered, in MCP's shapes but free of any SDK. Calls to tools do
 * not come here: they go to the pipeline.
 */
export class Surface {
  readonly resources: Resources;
  /** The handler of each MCP method. A handler reports an error by throwing a `Failure`. */
  readonly handlers: Record<string, Handler>;
  /** The fingerprint of each list as this client last got it, or was last told of it. */
  private readonly known = new Map<ListName, number>();

  constructor(readonly client: Client) {
    const { catalogue } = client.runtime;
    const { live } = client.runtime.pulse;
    const resources = new Resources(client);
    const handlers: Record<string, Handler> = {
      "tools/list": (_, { showsViews }) => {
        const plain = this.serve("tools");
        return showsViews ? { tools: [...catalogue.listed.values()].map(listingWithView) } : plain;
      },
      "prompts/list": () => this.serve("prompts"),
      "prompts/get": (params) => getPrompt(client.runtime, params),
      "resources/templates/list": () => this.serve("resources"),
      "resources/list": ({ cursor }, caller) => {
        // Changes to the fleet are not announced. Only the template is tracked, since it shows whether resources are
        // offered at all.
        this.serve("resources");
        return resources.list(cursor, caller, caller.showsViews && !cursor ? listViews(catalogue) : []);
      },
      "resources/read": async ({ uri }, caller) => {
        const view = caller.showsViews ? await readView(catalogue, uri) : undefined;
        return view ?? resources.read(uri, caller);
      },
      "completion/complete": (params, caller) => complete(resources, params, caller),
    };
    const withManifest =
      (handler: Handler): Handler =>
      async (params, caller) => {
        if (!live.manifest) await live.ready();
        return handler(params, caller);
      };
    this.resources = resources;
    this.handlers = Object.fromEntries(
      Object.entries(handlers).map(([method, handler]) => [method, withManifest(handler)]),
    );
  }

  /** Calls `announce` whenever a list changes from what the client may have seen, until the client is gone. */
  watchLists(announce: (list: ListName) => void): void {
    const { catalogue, pulse } = this.client.runtime;
    const lists: ListName[] = ["tools", "prompts", "resources"];
    const atFirst = new Map(lists.map((list) => [list, this.fingerprintOf(list)]));
    let awaitsManifest = !pulse.live.manifest;
    const compare = (): void => {
      // On a clean start the client's first list waits for the manifest, so there is nothing to announce.
      const isCleanStart = awaitsManifest && pulse.live.attempts === 1;
      awaitsManifest = false;
      for (const list of lists) {
        const known = this.known.get(list) ?? (isCleanStart ? undefined : atFirst.get(list));
        this.serve(list);
        if (known !== undefined && known !== this.known.get(list)) announce(list);
      }
    };
    this.client.onClose(catalogue.changes.add(compare));
  }

  private serve(list: ListName): JsonObject {
    this.known.set(list, this.fingerprintOf(list));
    return this.current(list);
  }

  private fingerprintOf(list: ListName): number {
    const { listed } = this.client.runtime.catalogue;
    const ofCatalogue = fingerprints.get(listed) ?? {};
    fingerprints.set(listed, ofCatalogue);
    ofCatalogue[list] ??= crc32(JSON.stringify(this.current(list)));
    return ofCatalogue[list];
  }

  private current(list: ListName): JsonObject {
    const { runtime } = this.client;
    if (list === "tools") return { tools: [...runtime.catalogue.listed.values()].map(({ listing }) => listing) };
    return list === "prompts" ? listPrompts(runtime) : this.resources.templates();
  }
}

export function toolNameOf({ name }: JsonObject): string {
  if (typeof name !== "string") throw invalidArguments("tools/call needs the tool's name.");
  return name;
}

/** Builds a `Caller` from the name and the capabilities that a client declares, and from its request. */
export function callerOf(
  info: unknown,
  capabilities: unknown,
  request: Pick<Caller, "signal" | "progress" | "delivered">,
): Caller {
  const { elicitation } = asObject(capabilities);
  const { url, form } = asObject(elicitation);
  // A client that names no mode supports forms. One that names only `url` does not.
  const canAsk = Boolean(elicitation) && Boolean(form || !url);
  return { ...request, name: asText(asObject(info).name), canAsk, showsViews: declaresViews(capabilities) };
}

/** Reads a client's answer to `CONSENT_FORM`. Only a ticked box counts as a yes. */
export function userReplyOf(answer: unknown): UserReply {
  const { action, content } = asObject(answer);
  if (action === "accept" && asObject(content).confirm === true) return true;
  return action === "cancel" ? "the question was dismissed, as a headless client does" : "the user declined";
}

/** Returns a function that reports a request's progress. It does nothing unless the request asked for progress. */
export function progressOf(
  meta: unknown,
  send: (notification: { method: string; params: JsonObject }) => Promise<void>,
): Caller["progress"] {
  const { progressToken } = asObject(meta);
  let steps = 0;
  return (message) => {
    if (progressToken === undefined) return;
    send({ method: "notifications/progress", params: { progressToken, progress: ++steps, message } }).catch(() => {});
  };
}
