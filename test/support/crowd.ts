// Takes the HTTP server to its limits.
import { once } from "node:events";
import { connect } from "node:net";
import { onTestFinished } from "vitest";

/** Makes `count` things, so few at a time that the server's backlog of connections never overflows. */
export async function many(count, make) {
  const made = [];
  while (made.length < count)
    made.push(...(await Promise.all(Array.from({ length: Math.min(100, count - made.length) }, make))));
  return made;
}

/** Opens `count` connections. Each sends `request`, and waits for the server's first bytes. */
export async function occupy(url, count, request) {
  const { hostname, port } = new URL(url);
  const sockets = [];
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  await many(count, () => {
    const socket = connect(Number(port), hostname);
    sockets.push(socket);
    socket.write(request);
    return once(socket, "data");
  });
  return sockets;
}

export const refusalOf = ({ status, headers }) => [status, headers["retry-after"]];
