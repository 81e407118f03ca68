import http from "node:http";
import { listen } from "./pulse.ts";

/** Serves one of the recorded fleets, and logs the paths that are asked for. */
export async function startReplay(fleet) {
  const { loadFleet, send } = await import(new URL("../../../shared/pulse/replay.mjs", import.meta.url).href);
  const answer = loadFleet(fleet);
  const requests = [];
  const server = http.createServer(({ method, url }, response) => {
    requests.push(url);
    send(answer(method, url), response);
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, requests, answer };
}
