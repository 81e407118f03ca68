// The least that any answer about a fleet costs: every page of its resources, fetched and parsed. Prints the milliseconds.
import { once } from "node:events";
import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";

const AT_ONCE = 2;
const headers = { "x-api-token": process.env.PULSE_API_TOKEN, "accept-encoding": "gzip" };

async function readPage(page) {
  const [response] = await once(
    get(`${process.argv[2]}/api/resources?limit=100&page=${page}`, { headers }),
    "response",
  );
  const body = await buffer(response);
  return JSON.parse(response.headers["content-encoding"] ? gunzipSync(body) : body);
}

const start = performance.now();
const { totalPages } = (await readPage(1)).meta;
let next = 2;
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    while (next <= totalPages) await readPage(next++);
  }),
);
console.log(performance.now() - start);
