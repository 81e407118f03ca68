import { asObject } from "../../base/json.ts";
import { MINUTE } from "../../base/time.ts";
import { Client } from "../../runtime/client.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { type Endpoint, type Exchange, refuse, whenEnded } from "../http/exchange.ts";
import type { PushOptions } from "../push.ts";
import { createServer } from "./server.ts";
import { Session } from "./session.ts";

const MAX_SESSIONS = 1000;
const MAX_IDLE_TIME = 30 * MINUTE;

interface Held {
  session: Session;
  /** How many of the session's requests and streams are open. A session with none is idle. */
  exchanges: number;
}

/** The clients that opened with `initialize` over HTTP. Many never end their session, so idle sessions expire. */
export class Sessions implements Endpoint {
  private readonly all = new Set<Held>();
  private readonly byId = new Map<string | null | undefined, Held>();
  /** The idle sessions, longest idle first. Each maps to the function that cancels its expiry. */
  private readonly idle = new Map<Held, () => void>();

  constructor(
    private readonly runtime: Runtime,
    private readonly push: PushOptions,
  ) {}

  has(exchange: Exchange): boolean {
    return this.byId.has(idOf(exchange));
  }

  async answer(exchange: Exchange): Promise<Response> {
    const id = idOf(exchange);
    const held = this.byId.get(id);
    if (held) return this.use(held, exchange);
    // Some clients still send the id of the session that has ended when they open the next.
    if (asObject(exchange.body).method !== "initialize") {
      return id === null
        ? refuse(
            400,
            "Open with initialize, and send its Mcp-Session-Id with each request. A client must be set to Streamable HTTP, not to SSE.",
          )
        : refuse(404, "That session has ended. Open another with initialize.");
    }
    if (this.all.size >= MAX_SESSIONS) {
      const [longestIdle] = this.idle.keys();
      if (!longestIdle)
        return refuse(503, `${MAX_SESSIONS} clients are connected already. Try again later.`, { "retry-after": "5" });
      void longestIdle.session.close();
    }
    return this.begin(exchange);
  }

  close(): void {
    for (const { session } of this.all) session.client.close();
  }

  private async begin(exchange: Exchange): Promise<Response> {
    const session = new Session(new Client(this.runtime));
    const held = { session, exchanges: 0 };
    this.all.add(held);
    session.onclose = () => {
      this.all.delete(held);
      this.byId.delete(session.sessionId);
      this.wake(held);
      session.client.close();
    };
    await createServer(session.client, this.push, (id) => session.deliveryOf(id)).connect(session);
    const answer = await this.use(held, exchange);
    if (session.sessionId && this.all.has(held)) this.byId.set(session.sessionId, held);
    else await session.close();
    return answer;
  }

  private use(held: Held, exchange: Exchange): Promise<Response> {
    this.wake(held);
    held.exchanges++;
    whenEnded(exchange, () => {
      held.exchanges--;
      if (held.exchanges > 0 || !this.all.has(held)) return;
      const callOff = this.runtime.clock.after(MAX_IDLE_TIME, () => held.session.close());
      this.idle.set(held, callOff);
    });
    return held.session.answer(exchange);
  }

  private wake(held: Held): void {
    this.idle.get(held)?.();
    this.idle.delete(held);
  }
}

function idOf({ request }: Exchange): string | null {
  return request.headers.get("mcp-session-id");
}
