// People's words for types and states, and what each means in Pulse's.
import { invalidArguments } from "../../base/failure.ts";
import { nearest } from "../../base/text.ts";
import { GUEST_TYPES, HOST_TYPES } from "../model/types.ts";

const DOCKER = "host service image volume network task swarm-node secret config";
const KUBERNETES = `cluster node deployment replicaset namespace service statefulset daemonset job cronjob ingress
  endpoint-slice network-policy persistent-volume persistent-volume-claim storage-class configmap secret
  serviceaccount role cluster-role role-binding cluster-role-binding resource-quota limit-range
  pod-disruption-budget horizontal-pod-autoscaler event`;
const PULSE_TYPES = [
  ..."agent vm system-container app-container pod storage pbs pmg ceph physical_disk".split(" "),
  ..."network network-share network-endpoint".split(" "),
  ...DOCKER.split(" ").map((name) => `docker-${name}`),
  ...KUBERNETES.split(/\s+/).map((name) => `k8s-${name}`),
];
const REPLICATED = ["docker-service", "k8s-deployment", "k8s-statefulset", "k8s-daemonset"];

type Meanings = [words: string, meaning: string[]][];

const TYPE_WORDS: Meanings = [
  ["lxc ct lxc-container", ["system-container"]],
  ["container", ["app-container", "system-container"]],
  ["docker podman app docker-container", ["app-container"]],
  ["qemu kvm virtual-machine", ["vm"]],
  ["guest", GUEST_TYPES],
  ["node hypervisor", ["agent", "k8s-node"]],
  ["host server machine", HOST_TYPES],
  ["disk drive ssd hdd nvme", ["physical_disk"]],
  ["store datastore dataset storage-pool", ["storage"]],
  ["pool zfs zfs-pool", ["storage", "ceph"]],
  ["backup-server", ["pbs"]],
  ["mail-gateway", ["pmg"]],
  ["swarm-service", ["docker-service"]],
  ["cluster", ["proxmox-cluster", "vmware-cluster", "k8s-cluster"]],
  ["proxmox-cluster pve-cluster", ["proxmox-cluster"]],
  ["vmware-cluster vsphere-cluster", ["vmware-cluster"]],
  ["vcenter vsphere", ["vcenter"]],
  ["compose compose-project project stack", ["compose-project"]],
  ["ns", ["k8s-namespace"]],
  ["deploy", ["k8s-deployment"]],
  ["sts", ["k8s-statefulset"]],
  ["pvc", ["k8s-persistent-volume-claim"]],
  ["workload", [...GUEST_TYPES, "app-container", "pod", ...REPLICATED]],
];

/** The first four mean one of Pulse's statuses, and the others one of the conditions in problems/health.ts. */
const STATUS_WORDS: Meanings = [
  ["online running up on", ["online"]],
  ["offline stopped down off exited powered-off not-running", ["offline"]],
  ["warning", ["warning"]],
  ["unknown", ["unknown"]],
  ["unwell problem", ["unwell"]],
  ["unhealthy degraded failed failing faulty broken error", ["faulty"]],
  ["healthy ok well", ["well"]],
  ["stale", ["stale"]],
];

/** `seen` are the types in the fleet, which a newer Pulse may have more of. */
export function typesIn(text: string, seen: string[]): string[] {
  const examples = "vm, lxc, container, guest, host, storage, disk, pod or deployment";
  return read("type", text, typeMeanings(seen), examples);
}

/** The types that one phrase, such as "virtual machine", stands for. None if it is no word for a type. */
export function typesCalled(phrase: string): string[] {
  return meaningOf(
    phrase
      .trim()
      .toLowerCase()
      .replace(/[\s_]+/g, "-"),
    typeMeanings([]),
  );
}

function typeMeanings(seen: string[]): Meanings {
  const own = [...new Set([...PULSE_TYPES, ...seen])].flatMap((type): Meanings => {
    const word = type.replaceAll("_", "-");
    const short = word.replace(/^(k8s|docker|network)-/, "");
    const isTaken = PULSE_TYPES.includes(short) || TYPE_WORDS.some(([words]) => words.split(" ").includes(short));
    return [[`${word} ${word.replace("k8s", "kubernetes")}${isTaken ? "" : ` ${short}`}`, [type]]];
  });
  return [...TYPE_WORDS, ...own];
}

function meaningOf(word: string, meanings: Meanings): string[] {
  return meanings.flatMap(([words, meaning]) =>
    words.split(" ").some((each) => [each, `${each}s`, `${each}es`].includes(word)) ? meaning : [],
  );
}

export function statusesIn(text: string): string[] {
  return read("status", text, STATUS_WORDS, "online, offline, warning, unknown, unwell, unhealthy, healthy or stale");
}

/** An unknown word is refused. Dropping it would widen the search, and keeping it would read as "there are none". */
function read(argument: string, text: string, meanings: Meanings, examples: string): string[] {
  return text
    .toLowerCase()
    .replaceAll("_", "-")
    .split(/[,|]|\b(?:or|and)\b/)
    .flatMap((phrase) => {
      const words = phrase.split(/\s+/).filter(Boolean);
      const whole = meaningOf(words.join("-"), meanings);
      if (whole.length > 0) return whole;
      return words.flatMap((word) => {
        const meaning = meaningOf(word, meanings);
        if (meaning.length > 0) return meaning;
        const guess = nearest(
          word,
          meanings.flatMap(([known]) => known.split(" ")),
        );
        const hint = guess ? `Did you mean "${guess}"? ` : "";
        throw invalidArguments(
          `${JSON.stringify(word.slice(0, 40))} is no ${argument}. ${hint}Use words such as ${examples}.`,
        );
      });
    });
}
