import { expect, test } from "vitest";
import { placeOf } from "../../../src/report/places.ts";

const resourceOf = (type, source, name = "it") => ({ type, name, row: { sourceStatus: { [source]: {} } } });

test.each([
  ["k8s-persistent-volume-claim", "kubernetes", "/kubernetes/storage"],
  ["k8s-resource-quota", "kubernetes", "/kubernetes/configuration"],
  ["k8s-service", "kubernetes", "/kubernetes/services"],
  ["k8s-horizontal-pod-autoscaler", "kubernetes", "/kubernetes/workloads"],
  ["k8s-cluster", "kubernetes", "/kubernetes/overview"],
  ["agent", "kubernetes", "/kubernetes/nodes"],
  ["vm", "truenas", "/truenas/vms"],
  ["app-container", "truenas", "/truenas/apps"],
  ["network-share", "truenas", "/truenas/shares"],
  ["physical_disk", "truenas", "/truenas/storage"],
  ["network", "vmware", "/vmware/networks"],
  ["docker-volume", "docker", "/docker/storage"],
  ["docker-service", "docker", "/docker/swarm"],
  ["app-container", "docker", "/docker/overview"],
  ["storage", "pbs", "/proxmox/storage"],
  ["agent", "agent", "/standalone/machines"],
])("a %s from %s is listed at %s", (type, source, path) => {
  expect(placeOf(resourceOf(type, source), { hostOf() {} }).path).toBe(path);
});

test.each([
  ["agent", { path: "/standalone/machines", name: "host" }],
  ["proxmox", { path: "/proxmox/storage", view: "disks", name: "it" }],
])("a disk that an agent reports, on a host from %s, leads to %j", (source, place) => {
  const host = resourceOf("agent", source, "host");
  expect(placeOf(resourceOf("physical_disk", "agent"), { hostOf: () => host })).toEqual(place);
});
