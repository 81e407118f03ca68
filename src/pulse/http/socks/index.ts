import type { Socket } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { SocksClient } from "socks";

const DEFAULT_PORT = 1080;
/** In milliseconds; undici allows any other connection the same. */
const CONNECT_TIMEOUT = 10_000;

/** A connection through a SOCKS5 proxy. As in Go, the proxy resolves the name, under `socks5:` too. */
export async function tunnel(proxy: URL, host: string, port: number): Promise<Socket> {
  const { socket } = await SocksClient.createConnection({
    command: "connect",
    proxy: {
      type: 5,
      host: proxy.hostname.replace(/^\[|\]$/g, ""),
      port: Number(proxy.port || DEFAULT_PORT),
      userId: percentDecoded(proxy.username),
      password: percentDecoded(proxy.password),
    },
    destination: { host, port },
    timeout: CONNECT_TIMEOUT,
  }).catch(({ message }: Error) => {
    // The library's error carries its options, and so the password.
    throw new Error(message);
  });
  return socket.setNoDelay(true);
}
