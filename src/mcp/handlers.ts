import { invalidArguments } from "../base/failure.ts";
import type { JsonObject } from "../base/json.ts";
import type { Caller } from "../tools/runner.ts";
import type { Session } from "../tools/session.ts";
import { Announcer } from "./announcer.ts";
import { complete } from "./completion.ts";
import { type Notify, Subscriptions } from "./outlets.ts";
import { getPrompt, listPrompts } from "./prompts.ts";
import { Resources } from "./resources.ts";

export type Handler = (params: JsonObject, caller: Caller) => Promise<object>;

/** The MCP methods that the adapter answers, beside the SDK's own `initialize` and `ping`. */
export function createHandlers(session: Session, notify: Notify): Map<string, Handler> {
  const { live, toolbox, runner } = session;
  const resources = new Resources(session);
  const subscriptions = new Subscriptions(session, notify);
  const announcer = <List>(name: string, current: () => List): Announcer<List> =>
    new Announcer(live, current, () => void notify(`notifications/${name}/list_changed`));
  const tools = announcer("tools", () => ({ tools: [...toolbox.listed.values()].map(({ listing }) => listing) }));
  const prompts = announcer("prompts", () => listPrompts(session));
  const templates = announcer("resources", () => resources.templates());

  const withManifest =
    (handler: (params: JsonObject, caller: Caller) => object | Promise<object>): Handler =>
    async (params, caller) => {
      if (!live.manifest) await live.ready();
      return handler(params, caller);
    };
  const callTool: Handler = async ({ name, arguments: args }, caller) => {
    if (typeof name !== "string") throw invalidArguments("tools/call needs the tool's name.");
    return runner.call(name, args, caller);
  };
  const listResources = ({ cursor }: JsonObject): Promise<object> => {
    // The template stands for whether resources are on offer at all.
    templates.serve();
    return resources.list(cursor);
  };
  const subscribe = ({ uri }: JsonObject): object => {
    subscriptions.add(String(uri), resources.idOf(uri));
    return {};
  };
  const unsubscribe = ({ uri }: JsonObject): object => {
    subscriptions.remove(String(uri));
    return {};
  };
  return new Map([
    ["tools/call", callTool],
    ["tools/list", withManifest(() => tools.serve())],
    ["prompts/list", withManifest(() => prompts.serve())],
    ["prompts/get", withManifest((params) => getPrompt(session, params))],
    ["resources/list", withManifest(listResources)],
    ["resources/templates/list", withManifest(() => templates.serve())],
    ["resources/read", withManifest(({ uri }, { signal }) => resources.read(uri, signal))],
    ["resources/subscribe", withManifest(subscribe)],
    ["resources/unsubscribe", withManifest(unsubscribe)],
    ["completion/complete", withManifest((params) => complete(resources, params))],
  ]);
}
