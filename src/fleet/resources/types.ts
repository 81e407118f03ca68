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
