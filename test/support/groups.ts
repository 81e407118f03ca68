import { demoResource } from "../../src/demo/homelab.ts";
import { startFleet } from "./fleet.ts";

const GIB = 2 ** 30;
export const trouble = (message) => ({ severity: "critical", message });

/** A healthy fleet with a Proxmox cluster, a vCenter and a Kubernetes cluster. `add` puts one more resource in it. */
export async function startGroups(options = {}) {
  const fleet = await startFleet(options);
  const { resources } = fleet.world;
  resources.length = 0;
  const add = (name, type, row = {}, rest = {}) => {
    resources.push(demoResource(name, type, "x", { row, ...rest }));
    return resources.at(-1);
  };
  const memory = (gib) => ({ memory: { total: gib * GIB, used: 1 } });

  const inWest = (nodeName, more) => ({ instance: "west-link", clusterName: "Production West", nodeName, ...more });
  const node = (name, gib) =>
    add(name, "agent", { proxmox: inWest(name, { cpuInfo: { cores: 16 } }), metrics: memory(gib) });
  const [pve1, pve2] = [node("pve1", 64), node("pve2", 128)];
  const guest = (name, type, parent, gib, more, rest) =>
    add(name, type, { proxmox: inWest(parent.name, more), metrics: memory(gib) }, { parent, ...rest });
  guest("erp-db", "vm", pve2, 120, { vmid: 201, cpus: 8 });
  guest("firewall", "vm", pve2, 32, { vmid: 202, cpus: 2 });
  guest("old-erp", "vm", pve2, 8, { vmid: 203, cpus: 4 }, { status: "offline" });
  guest("wiki", "system-container", pve1, 4, { vmid: 104, cpus: 2, disks: [{ device: "nfs:104/disk-0" }] });
  const shared = (name, storage) =>
    add(name, "storage", { proxmox: { instance: "west-link" }, storage: { shared: true, ...storage } });
  shared("nfs", { content: "rootdir", nodes: ["pve1"] });
  shared("rbd", { type: "rbd", content: "images,rootdir" });
  add("Big Ceph", "ceph", { identity: { hostnames: ["Big Ceph", "west-link"] }, ceph: { healthStatus: "HEALTH_OK" } });

  const inLab = (more) => ({ vmware: { connectionName: "Lab vCenter", ...more } });
  const esx = add("esx1", "agent", inLab({ clusterName: "Edge" }));
  add("portal", "vm", inLab({ clusterName: "Edge", datastoreIds: ["ds-1"] }), { parent: esx });
  add("esx2", "agent", inLab({ clusterName: "Core" }));
  add("vsan", "storage", { ...inLab({ managedObjectId: "ds-1" }), storage: {} });

  const parent = add("k3s", "k8s-cluster");
  const object = (name, type, kubernetes) => add(name, type, { kubernetes }, { parent });
  const pod = (name, namespace, ownerKind, ownerName) =>
    object(name, "pod", { namespace, ownerKind, ownerName, nodeName: "worker", podPhase: "Running" });
  object("worker", "k8s-node", { nodeUid: "1", nodeName: "worker", ready: true });
  object("shop", "k8s-namespace", { namespace: "shop", phase: "Active" });
  object("queue", "k8s-statefulset", { namespace: "shop", desiredReplicas: 1, readyReplicas: 1 });
  pod("queue-0", "shop", "StatefulSet", "queue");
  pod("blog-7d9f-a", "press", "ReplicaSet", "blog-7d9f");
  pod("blog-7d9f-b", "press", "ReplicaSet", "blog-7d9f");
  return { ...fleet, add };
}
