// A Pulse that does as little as it can, in a process of its own, so that the adapter is what is measured.
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

const FLEET_SIZE = Number(process.argv[2]);
const LATENCY = 20;
const realManifest = new URL("../../../shared/pulse/manifests/v6.3.0.json", import.meta.url);

async function demoManifest() {
  const { url } = await (await import("../../dist/demo.js")).default.startDemo();
  return (await fetch(`${url}/api/agent/capabilities`)).json();
}

const row = (index) => ({
  canonicalId: `vm-${(index * 2654435761).toString(16).padStart(16, "0")}`,
  resourceType: "vm",
  resourceName: `guest-${index}`,
  technology: "qemu",
  intentionallyOffline: false,
  monitoringMode: "",
  lifecycleState: "",
  neverAutoRemediate: false,
  maintenanceWindowActive: false,
  findings: { total: Number(index % 50 === 0), critical: Number(index % 500 === 0), warning: 0, info: 0 },
  pendingApprovalCount: 0,
});
const generatedAt = new Date().toISOString();
const resourcePages = Array.from({ length: FLEET_SIZE / 100 }, (_, page) => {
  const data = Array.from({ length: 100 }, (_, offset) => {
    const { canonicalId: id, resourceName: name } = row(page * 100 + offset);
    // Padded to the 3 KB of a real record.
    return { id, name, type: "vm", status: "online", metrics: { cpu: { percent: offset } }, detail: name.repeat(300) };
  });
  return [`/api/resources?limit=100&page=${page + 1}`, { data, meta: { totalPages: FLEET_SIZE / 100 } }];
});
const alerts = Array.from({ length: 100 }, (_, index) => {
  const guest = Math.floor((index * FLEET_SIZE) / 100);
  const subject = { subjectResourceId: `lab:pve:${guest}`, subjectResourceName: `guest-${guest}` };
  return { id: `alert-${index}`, ...subject, subjectResourceType: "vm", severity: "warning", state: "open" };
});
const real = existsSync(realManifest);
const bodies = Object.entries({
  ...Object.fromEntries(resourcePages),
  "/api/agent/capabilities": real ? JSON.parse(readFileSync(realManifest)) : await demoManifest(),
  "/api/security/status": { detailLevel: "authenticated", tokenScopes: ["*"] },
  "/api/ai/patrol/attention?filter=all&limit=200&page=1": { data: alerts, meta: { total: alerts.length } },
  "/api/state/summary": { activeAlerts: alerts.length },
  "/api/actions/pending": { actions: [] },
  "/api/agent/fleet-context": { resources: Array.from({ length: FLEET_SIZE }, (_, index) => row(index)), generatedAt },
  "/api/agent/resource-capabilities/": { resourceId: "vm-1", capabilities: [], generatedAt },
}).map(([path, value]) => {
  const plain = Buffer.from(JSON.stringify(value));
  return [path, { plain, gzipped: plain.length > 1024 && gzipSync(plain) }];
});

const routes = new Map(bodies);

let stream;
let streams = 0;
let eventId = 0;
const server = createServer((request, response) => {
  if (request.url === "/api/agent/events") {
    streams++;
    stream = response.writeHead(200, { "content-type": "text/event-stream" });
    stream.write('event: stream.connected\ndata: {"kind":"stream.connected"}\n\n');
    return;
  }
  const body = routes.get(request.url.replace(/(?<=resource-capabilities\/).*/, ""));
  const gzipped = request.headers["accept-encoding"]?.includes("gzip") && body?.gzipped;
  response.statusCode = body ? 200 : 404;
  response.setHeader("content-type", "application/json");
  if (gzipped) response.setHeader("content-encoding", "gzip");
  const answer = () => response.end(gzipped || body?.plain);
  if (request.url.includes("/slow-")) setTimeout(answer, LATENCY);
  else answer();
});

process.on("message", async ({ events = 0, countStreams }) => {
  if (countStreams) process.send({ streams });
  for (let sent = 0; sent < events; sent++) {
    const payload = {
      findingId: `finding-${++eventId}`,
      resourceId: "vm-1",
      severity: "warning",
      title: "Memory use is growing",
    };
    const data = JSON.stringify({ kind: "finding.created", id: eventId, at: new Date().toISOString(), payload });
    if (!stream.write(`event: finding.created\ndata: ${data}\n\n`)) await once(stream, "drain");
  }
});
process.on("disconnect", () => process.exit(0));
await once(server.listen(0, "127.0.0.1"), "listening");
process.send({ url: `http://127.0.0.1:${server.address().port}`, real });
