// What any machine can have wrong. An agent may also run inside a guest.
import { distinct } from "../../base/lists.ts";
import { isNotReady } from "../model/kubernetes-objects.ts";
import { slug } from "../model/platform-ids.ts";
import { isShown } from "../model/privacy.ts";
import { comesFrom, hostOfSource } from "../model/sources.ts";
import { isGuest, isHost } from "../model/types.ts";
import { namesOf } from "../present/figures.ts";
import { type Check, defineCheck, flatten } from "./check.ts";
import { byState, critical, minor, unknown, warning } from "./rule.ts";
import { topicOf } from "./symptom.ts";

const CANNOT_COLLECT = "Pulse cannot collect from {name} ({state}), so {effect}[. Last error: {error}]";
const MEND_SOURCE = { next: "Check that it is up, and test its connection and credentials in Pulse's settings" };

const sourceFailing = defineCheck({
  id: "source.failing",
  title: "Pulse cannot collect from a source",
  evidence:
    "`/api/runtime/inventory-sources` and the scheduler's health name each connection whose polls fail. Such a node may have no alert.",
  kind: "source",
  effects: ["down"],
  needs: ["sources"],
  ...MEND_SOURCE,
  rules: {
    failing: critical(CANNOT_COLLECT, MEND_SOURCE),
    partly: warning(CANNOT_COLLECT, MEND_SOURCE),
  },
  search: ({ found, sources, inventory }) =>
    sources.map((source) => {
      const { name, type, state, error, lastSuccess } = source;
      const host = hostOfSource(source, inventory);
      const stale = inventory.all.filter((each) => each !== host && each.staleSince && comesFrom(each, source));
      const named = stale.filter(isShown);
      const effect = named.length > 0 ? `the readings of ${namesOf(named)} are old` : "its data is old or missing";
      const rule = /^(paused|pending|degraded|partial)$/.test(state) ? found.partly : found.failing;
      const topic = host ? topicOf("host.down", host) : { check: "source.failing", about: `${type} ${name}` };
      const subject = { id: undefined, name, type };
      return rule({ name, state, effect, error }, { topic, resource: host, subject, since: lastSuccess });
    }),
});

const hostDown = defineCheck({
  id: "host.down",
  title: "A host is down or silent",
  evidence:
    "`monitoring/monitor_pve.go` and `monitor_pbs_pmg.go` set the status and `connectionHealth`. `unifiedresources/registry.go` marks a source stale, and never gives its error.",
  kind: "availability",
  effects: ["down"],
  findings: ["reliability"],
  affects: "down with it",
  next: "Check its power and its network, and then that its agent or its API answers",
  rules: {
    offline: critical("It is offline"),
    notReady: critical("Kubernetes node is NotReady", {
      next: "Read the node's conditions, and check its kubelet",
      command: "kubectl describe node {name}",
    }),
    connection: byState("Pulse's connection to it", {
      fine: ["healthy", "online", "ok", "connected", "running"],
      warning: ["degraded", "warning", "error", "unhealthy", "offline", "down", "stopped", "disconnected"],
    }),
    vcenter: byState("Its connection to vCenter", {
      fine: ["connected"],
      critical: ["disconnected", "not_responding"],
    }),
    // vCenter puts a host that it does not need on standby.
    power: byState("The host", { fine: ["powered_on"], meant: ["standby"], critical: ["powered_off"] }),
    maintenance: minor("It is away for HA maintenance"),
    leftBehind: { severity: "info", headline: true, message: "It is away for HA maintenance, and still has guests" },
    sourceSilent: warning("One of its sources has stopped reporting"),
    clusterSilent: warning("The cluster's agent has stopped reporting"),
  },
  // A Kubernetes node with an agent has that machine's type, which may be a guest's.
  on: (resource) => isHost(resource) || resource.type === "k8s-cluster" || isNotReady(resource),
  find(host, { found, inventory }) {
    const { row, status, staleSince } = host;
    // One agent reports a whole cluster.
    if (host.type === "k8s-cluster") return staleSince !== undefined && found.clusterSilent({}, { since: staleSince });
    const ofKubernetes = isNotReady(host) && found.notReady();
    if (!isHost(host)) return ofKubernetes;
    const power = found.power({ state: row.vmware?.powerState });
    // A host on standby does not answer vCenter either.
    if (power?.minor) return power;
    const ofVmware = [found.vcenter({ state: row.vmware?.connectionState }), power];
    // Whatever runs on a silent host is stale too, so only the host gets a symptom for it.
    const away = flatten(
      status === "offline"
        ? found.offline()
        : [
            found.connection({ state: (row.pbs ?? row.pmg ?? row.proxmox)?.connectionHealth }),
            staleSince !== undefined && found.sourceSilent(),
          ],
    );
    if (away.length === 0 || !row.proxmox?.haMaintenance) return [ofKubernetes, ofVmware, away];
    // Proxmox moves only the guests that HA manages. The others go down with their node.
    const guests = inventory.hostedBy(host).filter(isGuest);
    return guests.every(({ row }) => row.proxmox?.runtimeStatus === "stopped")
      ? found.maintenance()
      : found.leftBehind();
  },
});

const cooling = defineCheck({
  id: "host.cooling",
  title: "A host is slowed down to keep it cool",
  evidence: "`hostagent/agent.go` fills `thermalState.pressure` on macOS only.",
  kind: "sensor",
  effects: ["slow"],
  besideStatus: true,
  next: "Check its fans and vents, and what keeps it busy",
  // The agent says `unknown` when the system has no reading.
  rules: { pressure: byState("Its cooling", { fine: ["nominal", "unknown"], warning: ["constrained"] }) },
  on: ({ row }) => row.agent !== undefined,
  find: ({ row }, { found }) => found.pressure({ state: row.agent?.sensors?.thermalState?.pressure }),
});

const SENSOR_UNREAD = "The sensor {name} cannot be read: {error}";

const sensor = defineCheck({
  id: "host.sensor",
  title: "A sensor that the user has added is past its limit",
  evidence:
    "`hostagent/custom_sensors.go` compares each reading with the user's own limits, and gives the result as `status`.",
  kind: "sensor",
  effects: ["slow"],
  alerts: ["custom-sensor"],
  besideStatus: true,
  next: "Look at what the sensor measures, or mend the command that reads it",
  rules: {
    reading: byState("The sensor {name}[, at {reading},]", {
      fine: ["ok"],
      warning: ["warning"],
      critical: ["critical"],
    }),
    unread: warning(SENSOR_UNREAD),
    unreadAndOptional: unknown(SENSOR_UNREAD, { minor: true }),
  },
  on: ({ row }) => row.agent !== undefined,
  find: ({ row }, { found }) =>
    row.agent?.sensors?.custom.map(({ id = "", name = id, status, value, unit, error, alertOnError, stale }) => {
      const part = slug(id);
      if (status === "error" || (stale && status === "ok")) {
        const rule = alertOnError ? found.unread : found.unreadAndOptional;
        return rule({ name, error: error ?? "it has no fresh value" }, { part });
      }
      const reading = value === undefined ? undefined : distinct([value, unit]).join(" ");
      return found.reading({ name, reading, state: status }, { part });
    }),
});

const identity = defineCheck({
  id: "host.identity",
  title: "Several machines report as one",
  evidence:
    "`monitoring/host_identity_conflict.go` and `docker_identity_conflict.go` set `identityConflict` when one id keeps changing its host name.",
  kind: "identity",
  besideStatus: true,
  next: "Give each clone a machine-id of its own, and restart its agent",
  rules: {
    agent: warning(
      "Several machines report under this one identity, as clones do, so its readings are a mix of theirs",
    ),
    docker: warning("Several machines report as this one Docker host, so each overwrites the other's containers", {
      kind: "engine",
    }),
  },
  on: (resource) => isHost(resource) || resource.row.agent !== undefined,
  find: ({ row: { agent, docker } }, { found }) => [
    agent?.identityConflict && found.agent({}, { since: agent.identityConflict.firstSeen }),
    Boolean(docker?.identityConflict) && found.docker(),
  ],
});

const updateCheck = defineCheck({
  id: "host.update-check",
  title: "A host cannot check for updates",
  evidence:
    "`hostagent/package_updates.go` sets `error` when its trial run of apt fails. Other package managers are not asked.",
  kind: "updates",
  besideStatus: true,
  next: "Run its package manager's refresh by hand, and mend the repository that fails",
  rules: { failed: unknown("Its agent cannot check for package updates: {error}") },
  on: ({ row }) => row.agent !== undefined,
  find({ row }, { found }) {
    const error = row.agent?.packageUpdates?.error;
    return error !== undefined && found.failed({ error });
  },
});

export const HOST_CHECKS: Check[] = [sourceFailing, hostDown, cooling, sensor, identity, updateCheck];
