// A fleet of any size for the demo's simulated Pulse. Each seed gives another mix of platforms and faults.
import { createHash } from "node:crypto";

const digest = (text) => createHash("sha256").update(text).digest("hex");
const idOf = (type, name) => `${type}-${digest(name).slice(0, 16)}`;

/** Fills `world` with about `size` resources. A fleet grows by having more nodes and hosts in the same few clusters. */
export function fillWorld(world, size, seed = 1) {
  let drawn = 0;
  const pick = (from, to) =>
    from + ((to - from) * Number.parseInt(digest(`${seed} ${drawn++}`).slice(0, 8), 16)) / 2 ** 32;
  const oneIn = (count) => pick(0, count) < 1;
  const resources = [];
  const add = (name, type, technology, rest) => {
    const usage = type === "storage" ? {} : { cpu: pick(1, 70), memory: pick(10, 80) };
    const disk = { usage: { ...usage, disk: pick(5, 80) }, gainedIn: growing(oneIn(50) ? pick(1, 8) : pick(0, 0.1)) };
    const alert = oneIn(40) ? { severity: "warning", kind: "cpu", message: "It is busy" } : undefined;
    const ids = { id: idOf(type, name), sourceId: `big:${resources.length}` };
    resources.push({ ...ids, name, type, technology, status: "online", ...disk, alert, ...rest });
    return resources.at(-1);
  };

  function addNode(index) {
    const cluster = `cluster-${index % 2}`;
    const row = { proxmox: { clusterName: cluster, sourceId: `${cluster}-node-${index}` } };
    const parent = add(`node-${index}`, "agent", "proxmox", { cluster, row });
    const storage = (type, content, shared) => ({ storage: { type, content, shared, enabled: true, active: true } });
    add(`local-${index}`, "storage", "dir", { parent, row: storage("dir", "images,rootdir", false) });
    // Pulse lists a shared store once for each node.
    const shared = { name: "shared", usage: { disk: 60 }, gainedIn: growing(0) };
    add(`shared-${index}`, "storage", "nfs", { parent, ...shared, row: storage("nfs", "images,rootdir", true) });
    for (let count = pick(10, 40); count > 0; count--) {
      const vmid = 100 + resources.length;
      const backup = oneIn(30) ? { age: 30, error: "no space left" } : { age: oneIn(30) ? null : 7, nights: 2 };
      const [type, technology] = oneIn(2) ? ["vm", "qemu"] : ["system-container", "lxc"];
      add(`guest-${vmid}`, type, technology, { parent, vmid, backup, ...(oneIn(15) && { status: "offline" }) });
    }
  }

  function addDockerHost(index) {
    const parent = add(`docker-${index}`, "agent", "docker");
    for (let count = pick(5, 30); count > 0; count--) {
      const row = { docker: { health: oneIn(30) ? "unhealthy" : "healthy" } };
      add(`app-${resources.length}`, "app-container", "docker", { parent, row });
    }
  }

  function addKubernetesNode(index) {
    const [clusterId, nodeName] = ["kubernetes", `worker-${index}`];
    add(nodeName, "k8s-node", "kubernetes", {
      row: { kubernetes: { clusterId, nodeName, nodeUid: nodeName, ready: true } },
    });
    for (let count = pick(5, 30); count > 0; count--) {
      const owner = { ownerKind: "StatefulSet", ownerName: `set-${Math.floor(resources.length / 3)}` };
      const pod = { clusterId, nodeName, namespace: "apps", podPhase: oneIn(30) ? "Pending" : "Running", ...owner };
      add(`pod-${resources.length}`, "pod", "kubernetes", { row: { kubernetes: pod } });
    }
  }

  for (let index = 0; resources.length < size; index++) {
    addNode(index);
    if (oneIn(2)) addDockerHost(index);
    if (oneIn(3)) addKubernetesNode(index);
  }
  Object.assign(world, { resources, findings: [], deletedGuests: [] });
}

function growing(pointsPerDay) {
  return (days) => pointsPerDay * days;
}

/** One question for each insight tool that only reads, and a few more for those whose cost depends on the question. */
export function questionsAbout({ guest = "guest-105", node = "node-0", store = idOf("storage", "shared-0") } = {}) {
  return {
    "What is wrong?": ["get_attention", {}],
    "The five that use most CPU": ["find_resources", { sortBy: "cpu", limit: 5 }],
    "A search by name": ["find_resources", { query: guest }],
    "One guest's details": ["get_resource", { resourceId: guest }],
    "One guest's impact": ["assess_impact", { resourceId: guest }],
    "A node's impact": ["assess_impact", { resourceId: node }],
    "A shared store's impact": ["assess_impact", { resourceId: store }],
    "Why is one guest slow?": ["diagnose", { resourceId: guest }],
    "One guest's metrics": ["get_metrics", { resourceId: guest }],
    "Which store fills first?": ["forecast_storage", {}],
    "Did the backups run?": ["get_backup_status", {}],
    "What happened?": ["get_history", {}],
  };
}
