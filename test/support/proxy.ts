import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { listen } from "./pulse.ts";

/** A forward proxy that takes every host name to mean 127.0.0.1:`port`. */
export async function startProxy(port) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ line: `${method} ${url}`, headers });
  const server = createServer((request, response) => {
    note(request);
    const { pathname, search } = new URL(request.url);
    const options = {
      host: "127.0.0.1",
      port,
      path: pathname + search,
      method: request.method,
      headers: request.headers,
    };
    const onward = forward(options, (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    request.pipe(onward.on("error", () => response.destroy()));
  });
  server.on("connect", (request, socket) => {
    note(request);
    join(socket, port, "HTTP/1.1 200 OK\r\n\r\n");
  });
  return { seen, address: `127.0.0.1:${await listen(server)}` };
}

/** The same as a SOCKS5 proxy (RFC 1928), which wants `login`, as "user:password", if that is given (RFC 1929). */
export async function startSocksProxy(port, login = undefined) {
  const seen = [];
  const negotiate = async (socket) => {
    const exchange = async (...reply) => {
      socket.write(Buffer.from(reply));
      return (await once(socket, "data"))[0];
    };
    await once(socket, "data");
    let message = await exchange(5, login ? 2 : 0);
    if (login) {
      const userEnd = 2 + message[1];
      if (`${message.subarray(2, userEnd)}:${message.subarray(userEnd + 1)}` !== login)
        return socket.end(Buffer.from([1, 1]));
      message = await exchange(1, 0);
    }
    const host = message[3] === 3 ? message.subarray(5, -2) : message.subarray(4, -2).toString("hex");
    seen.push(`${host}:${message.readUInt16BE(message.length - 2)}`);
    join(socket, port, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  };
  const server = createTcpServer((socket) => negotiate(socket.on("error", () => {})).catch(() => socket.destroy()));
  return { seen, address: `127.0.0.1:${await listen(server)}` };
}

function join(socket, port, success) {
  const onward = connect(port, "127.0.0.1", () => socket.write(success));
  socket
    .on("error", () => onward.destroy())
    .pipe(onward.on("error", () => socket.destroy()))
    .pipe(socket);
}
