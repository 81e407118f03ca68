export const HOST_TYPES = ["agent", "docker-host", "pbs", "pmg", "k8s-node"];
export const GUEST_TYPES = ["vm", "system-container"];
export const STORE_TYPES = ["storage", "ceph"];

interface Typed {
  type?: string | undefined;
}

export function isHost({ type = "" }: Typed): boolean {
  return HOST_TYPES.includes(type);
}

/** A virtual machine or an LXC container. Docker's containers are not guests. */
export function isGuest({ type = "" }: Typed): boolean {
  return GUEST_TYPES.includes(type);
}

export function isStore({ type = "" }: Typed): boolean {
  return STORE_TYPES.includes(type);
}

export const KUBERNETES_TYPES =
  `cluster node deployment replicaset namespace service statefulset daemonset job cronjob ingress
  endpoint-slice network-policy persistent-volume persistent-volume-claim storage-class configmap secret serviceaccount
  role cluster-role role-binding cluster-role-binding resource-quota limit-range pod-disruption-budget
  horizontal-pod-autoscaler event`.split(/\s+/);
const DOCKER_TYPES = ["service", "image", "volume", "network", "task", "swarm-node", "secret", "config"];
const KNOWN_TYPES = new Set([
  ...HOST_TYPES,
  ...GUEST_TYPES,
  ...STORE_TYPES,
  ...KUBERNETES_TYPES.map((type) => `k8s-${type}`),
  ...DOCKER_TYPES.map((type) => `docker-${type}`),
  ...["app-container", "pod", "network", "physical_disk", "network-share", "network-endpoint"],
]);

/** Whether Pulse 6.3 has this type. There are no rules for one that a later release adds. */
export function isKnownType({ type = "" }: Typed): boolean {
  return KNOWN_TYPES.has(type);
}
