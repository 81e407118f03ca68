import { createServer, request as forward } from "node:http";
import { connect } from "node:net";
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
    const onward = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
    socket
      .on("error", () => onward.destroy())
      .pipe(onward.on("error", () => socket.destroy()))
      .pipe(socket);
  });
  return { seen, address: `127.0.0.1:${await listen(server)}` };
}
