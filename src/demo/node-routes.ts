import { type JsonObject, omit } from "../base/json.ts";
import { type DemoResponse, type DemoRoute, route } from "./route.ts";
import type { World } from "./world.ts";

const PATH = "/api/config/nodes";
const SECRETS = ["password", "tokenValue"];
// Pulse labels this JSON as plain text.
const DONE = '{"status":"success"}';
const CONNECTED: DemoResponse = [200, { status: "success", message: "The login works.", latency: 12 }];

/** As in Pulse, an id is a position among the nodes of its type. */
function idOf(world: World, node: JsonObject): string {
  return `${node.type}-${world.nodes.filter(({ type }) => type === node.type).indexOf(node)}`;
}

function onNode(
  method: string,
  suffix: string,
  handle: (node: JsonObject, world: World, body: JsonObject) => DemoResponse,
): DemoRoute {
  return route(`${method} ${PATH}/{id}${suffix}`, "settings:write", ({ world, id, body }) => {
    if (!/^\w+-\d+$/.test(id)) return [400, "That is not a node id"];
    const node = world.nodes.find((candidate) => idOf(world, candidate) === id);
    if (node) return handle(node, world, body);
    return suffix === "/test" ? [400, { status: "error", message: "No such node" }] : [404, "No such node"];
  });
}

export const nodeRoutes: DemoRoute[] = [
  route(`GET ${PATH}`, "settings:read", ({ world }) => [
    200,
    world.nodes.map((node) => ({ id: idOf(world, node), ...node, status: "connected" })),
  ]),
  route(`POST ${PATH}`, "settings:write", ({ world, body }) => {
    if (!body.name || !["pve", "pbs", "pmg"].includes(String(body.type)))
      return [400, "A node needs a name and a known type"];
    if (world.nodes.some(({ host }) => host === body.host)) return [409, "That host is already a node"];
    world.nodes.push(omit(body, SECRETS));
    return [201, DONE];
  }),
  route(`POST ${PATH}/test-config`, "settings:write", ({ body }) =>
    body.password || body.tokenValue
      ? CONNECTED
      : [400, { status: "error", message: "There is nothing to log in with." }],
  ),
  onNode("PUT", "", (node, _world, body) => {
    Object.assign(node, omit(body, SECRETS));
    return [200, DONE];
  }),
  onNode("DELETE", "", (node, world) => {
    world.nodes = world.nodes.filter((other) => other !== node);
    return [200, DONE];
  }),
  onNode("POST", "/test", () => CONNECTED),
  onNode("POST", "/refresh-cluster", (node) => {
    const cluster = {
      status: "success",
      clusterName: "home",
      oldNodeCount: 1,
      newNodeCount: 1,
      nodesAdded: 0,
      clusterNodes: [{ nodeName: node.name }],
    };
    return node.isCluster ? [200, cluster] : [400, "That node is in no cluster"];
  }),
  route("POST /api/discover", "settings:write", () => {
    const servers = [{ ip: "192.0.2.13", port: 8006, type: "pve", version: "8.4.1" }];
    return [
      200,
      { servers, errors: [], structured_errors: [], environment: { type: "native" }, cached: false, scanning: false },
    ];
  }),
];
