import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { listen } from "../support/pulse.ts";

/**
 * A model that follows `script`: a generator that yields `[tool, arguments]`, and gets back what the client
 * shows of the result, or `undefined` if the client does not offer that tool. Each request that offers tools is added
 * to `requests`.
 */
export async function startModel(api, script, requests = []) {
  const calls = [];
  const nextCall = (tools, result) => {
    const { done, value } = script.next(result);
    if (done) return undefined;
    const [name, args = {}] = value;
    const tool = tools.find((each) => each.name === name || each.name?.endsWith(`_${name}`));
    return tool ? { ...tool, id: `call_${calls.length}`, args } : nextCall(tools, undefined);
  };
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || !api.path.test(request.url)) return response.writeHead(404).end();
    const body = await readJson(request);
    const [tools, results] = [api.tools(body), api.results(body)];
    if (tools.length > 0) requests.push(body);
    // A request with no tools is the client's own business, such as a title. One that is repeated gets the same call.
    if (tools.length > 0 && results.length === calls.length) calls.push(nextCall(tools, results.at(-1)));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.events(tools.length > 0 ? calls[results.length] : undefined))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  return `http://127.0.0.1:${await listen(server)}`;
}
