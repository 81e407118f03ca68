import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

export const REVISION = "2026-07-28";

/** The `_meta` of a request in this revision. */
export const envelope = (capabilities = {}, name = "raw") => ({
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientInfo": { name, version: "1" },
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});

/** The SDK's own class would start a second process only to ask for its revisions. */
export class StatelessStdioTransport extends StdioClientTransport {}

/** The new SDK's client, with the methods of the old one that the tests use. It falls back where it is declined. */
export class StatelessClient extends Client {
  #listens = new Map();

  constructor(info, options) {
    super(info, { ...options, versionNegotiation: { mode: "auto" } });
  }

  get isStateless() {
    return this.getNegotiatedProtocolVersion() === REVISION;
  }

  async connect(transport) {
    await super.connect(transport);
    if (this.isStateless)
      await this.listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true });
    else if (!this.getServerCapabilities().experimental) throw new Error("The revision was declined for no reason");
  }

  callTool(params, _schema, options) {
    return super.callTool(params, options);
  }

  listTools(params, options) {
    return super.listTools(params, { cacheMode: "refresh", ...options });
  }

  ping() {
    return this.isStateless ? this.discover().then(() => ({})) : super.ping();
  }

  async subscribeResource({ uri }) {
    if (!this.isStateless) return super.subscribeResource({ uri });
    const listen = await this.listen({ resourceSubscriptions: [uri] });
    if (!listen.honoredFilter.resourceSubscriptions) throw Object.assign(new Error("Not honoured"), { code: -32602 });
    this.#listens.set(uri, listen);
    return {};
  }

  unsubscribeResource({ uri }) {
    return this.isStateless ? this.#listens.get(uri)?.close() : super.unsubscribeResource({ uri });
  }
}
