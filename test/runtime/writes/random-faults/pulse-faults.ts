import { NOWHERE } from "../../../support/pulse.ts";
import { totals } from "./run.ts";

const applied = (answer) => (response, request) => request.normally(NOWHERE).then(() => answer(response, request));
const neverAnswer = (_response, { stall }) => stall();
const FAULTS = [
  (response) => response.destroy(),
  (response) => response.writeHead(503).end(),
  (response) => response.writeHead(502).end("<html>"),
  (response) => response.writeHead(200).end(),
  (response) => response.writeHead(200).end('{"message":"accepted"}'),
  neverAnswer,
  applied(neverAnswer),
  applied((response) => response.destroy()),
  applied((response) => response.writeHead(502).end("<html>")),
  applied((response) => response.writeHead(503).end('{"error":"upstream_reset"}')),
  applied((response) => response.writeHead(200).write('{"succ', () => response.destroy())),
];

/** Lets a third of the requests that match one of `patterns` meet a fault. Gives the function that ends this. */
export function injectFaults({ pulse, random, time, beforeRequest }, patterns) {
  return pulse.on(new RegExp(patterns.map(({ source }) => source).join("|")), async (response, request) => {
    const fault = random(3) === 0 ? FAULTS[random(FAULTS.length)] : undefined;
    for (const hook of beforeRequest) await hook(request);
    if (!fault) return request.normally();
    totals.faults++;
    return fault(response, { ...request, stall: () => time.stall(request.line) });
  });
}
