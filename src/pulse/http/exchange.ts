import type { Dispatcher } from "undici";
import type { Clock } from "../../base/clock.ts";
import { cancelled, Failure } from "../../base/failure.ts";

export interface ResponseHead {
  status: number;
  headers: Record<string, string | string[] | undefined>;
}

/** Receives a response as it arrives. If either method throws, the exchange ends with that error. */
export interface Receiver {
  head(head: ResponseHead, flow: { pause(): void; resume(): void }): void;
  data(chunk: Buffer): void;
}

interface ExchangeOptions {
  clock: Clock;
  /** In milliseconds, for the whole exchange. */
  timeout: number | undefined;
  signal: AbortSignal | undefined;
  /** Called just before the first byte is sent. Returns whether `signal` may still abort the request. */
  sending(): boolean;
}

export const TIMED_OUT = "PULSE_MCP_TIMEOUT";

/** One request and its response, on undici's lowest layer, which never resends or follows a redirect. */
export function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  receiver: Receiver,
  { clock, timeout, signal, sending }: ExchangeOptions,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let failure: Error | undefined;
    const release = (): void => {
      callOff?.();
      signal?.removeEventListener("abort", cancel);
    };
    const fail = (error: Error): void => {
      if (failure) return;
      failure = error;
      release();
      controller?.abort(error);
      reject(error);
    };
    const cancel = (): void => fail(cancelled());
    const expire = (): void => fail(Object.assign(new Error("no answer in time"), { code: TIMED_OUT }));
    const callOff = timeout === undefined ? undefined : clock.after(timeout, expire);
    if (signal?.aborted) return cancel();
    signal?.addEventListener("abort", cancel);

    dispatcher.dispatch(request, {
      onRequestStart(started) {
        controller = started;
        // The request was abandoned while it waited for a connection, so it must not be sent now.
        if (failure) started.abort(failure);
        else if (!sending()) signal?.removeEventListener("abort", cancel);
      },
      onResponseStart(flow, status, headers) {
        if (status >= 200) receiver.head({ status, headers }, flow);
      },
      onResponseData: (_flow, chunk) => receiver.data(chunk),
      onResponseEnd() {
        release();
        resolve();
      },
      onResponseError: (_flow, error) => fail(error),
    });
  });
}

export function headerOf(head: ResponseHead, name: string): string | undefined {
  const value = head.headers[name];
  return Array.isArray(value) ? value[0] : value;
}

export const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

export function responseTooLarge(): Failure {
  return new Failure(
    "response_too_large",
    "Pulse's answer is over 64 MiB or a million JSON values, so it was not read. Ask for less, with a filter if the tool has one.",
  );
}

/** Keeps a whole response, up to the size limit. */
export class Collector implements Receiver {
  response: ResponseHead | undefined;
  private readonly chunks: Buffer[] = [];
  private bytes = 0;

  head(head: ResponseHead): void {
    this.response = head;
  }

  data(chunk: Buffer): void {
    this.bytes += chunk.length;
    if (this.bytes > MAX_RESPONSE_BYTES) throw responseTooLarge();
    this.chunks.push(chunk);
  }

  body(): Buffer {
    return Buffer.concat(this.chunks, this.bytes);
  }
}
