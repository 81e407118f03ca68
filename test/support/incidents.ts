// Seeded incidents whose cause is known, on a Proxmox node of any size, served as Pulse serves its history: in
// three tiers, with the newest minutes missing from a day's, and with charts that are thinned by dropping points.
import { onTestFinished, vi } from "vitest";
import { demoResource } from "../../src/demo/homelab.ts";
import { startFleet } from "./fleet.ts";
import { json } from "./pulse.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const LENGTHS = { m: MINUTE, h: HOUR, d: DAY };
const CHART_RANGES = ["5m", "15m", "30m", "1h", "4h", "8h", "12h", "24h", "7d", "30d"];
const lengthOf = (range) => Number.parseFloat(range) * LENGTHS[range.at(-1)];
const GIB = 2 ** 30;

/** A repeatable number from 0 to 1 for any two integers. */
function hash(a, b) {
  let x = Math.imul(a ^ Math.imul(b, 0x27d4eb2f), 0x9e3779b1);
  x = Math.imul(x ^ (x >>> 15), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
}

/** A factor within 1 ± size, made of jitter and of two slower drifts. */
function wobble(key, time, size) {
  const drift = (period) => {
    const [step, part] = [Math.floor(time / period), (time % period) / period];
    return hash(key + period, step) * (1 - part) + hash(key + period, step + 1) * part;
  };
  return 1 + size * (2 * (0.3 * drift(MINUTE) + 0.4 * drift(9 * MINUTE) + 0.3 * drift(3 * HOUR)) - 1);
}

/** What is planted for each kind of incident. Each gives the cause that is right, and when it was noticed. */
export const INCIDENTS = {
  "A neighbour saturates the CPU"({ culprit, victim, episode }) {
    const period = episode(culprit, { cpu: 100 });
    victim.episodes.push({ ...period, factor: { traffic: 0.45 } });
    return { kind: "neighbour", blamed: culprit, period };
  },
  "The same, at one time each day"({ culprit, episode }) {
    return { kind: "neighbour", blamed: culprit, period: episode(culprit, { cpu: 100 }, { daily: true, least: 25 }) };
  },
  "A neighbour takes the memory"({ culprit, episode, node }) {
    culprit.memoryGiB = node.memoryGiB * 0.75;
    culprit.memory = 8;
    return { kind: "neighbour", blamed: culprit, period: episode(culprit, { memory: 99 }) };
  },
  "A neighbour saturates the disks"({ culprit, victim, episode }) {
    const period = episode(culprit, { disk: 300e6 }, { least: 25 });
    victim.episodes.push({ ...period, factor: { traffic: 0.25 } });
    return { kind: "neighbour", blamed: culprit, period };
  },
  "Its own nightly backup"({ victim, backup }) {
    return { kind: "backup", blamed: victim, period: backup(victim, 20, 90) };
  },
  "A neighbour's nightly backup"({ culprit, backup }) {
    return { kind: "backup", blamed: culprit, period: backup(culprit, 30, 90) };
  },
  "Its own CPU limit"({ victim, episode }) {
    return { kind: "own_limit", blamed: victim, period: episode(victim, { cpu: 99 }) };
  },
  "Its memory leaks"({ victim, between, now }) {
    victim.leak = { perDay: between(6, 14), level: between(88, 96) };
    return { kind: "memory_growth", blamed: victim, period: { from: now - MINUTE, to: now } };
  },
  "It restarts"({ victim, timeline, between, now }) {
    const time = now - between(0.2, 22) * HOUR;
    timeline.push({ kind: "restart", resourceId: victim.resource.id, observedAt: new Date(time) });
    return { kind: "restart", blamed: victim, period: { from: time, to: time } };
  },
};

/** Where an incident falls among Pulse's buckets depends on the time of day, so the seed chooses that too. */
function stopTheClock(seed) {
  vi.setSystemTime(Date.UTC(2026, 5, 15) + Math.floor(hash(seed, 98) * DAY));
  onTestFinished(() => vi.useRealTimers());
  return Date.now();
}

/**
 * One node's week. Every one has the decoys: a neighbour that is always busy, a harmless nightly spike, and short
 * backups, both alone and as a nightly job of 20 minutes.
 */
export function stage(seed, { guests: count, noise, incident }) {
  let draws = 0;
  const between = (low, high) => low + (high - low) * hash(seed, draws++);
  const now = stopTheClock(seed);
  const start = Math.floor(now / MINUTE) * MINUTE - Math.floor(hash(seed, 99) * 1440) * MINUTE - 30 * DAY;
  const node = { cores: Math.max(16, Math.ceil(count * 1.2)), memoryGiB: count * 10 };
  node.resource = demoResource("node", "agent", "proxmox", {
    usage: { cpu: 20 },
    row: { proxmox: { sourceId: "lab-node", cpuInfo: { cores: node.cores } } },
  });
  const guests = Array.from({ length: count }, (_, index) => ({
    key: seed * 1000 + index * 8,
    ...{ cores: 2 ** Math.floor(between(0, 3)), memoryGiB: 8, episodes: [] },
    ...{ cpu: between(2, 22), memory: between(25, 60), disk: between(1e5, 3e6), traffic: between(2e5, 3e6) },
    resource: demoResource(`guest-${index}`, "vm", "qemu", { parent: node.resource, vmid: 100 + index }),
  }));
  const [victim, culprit, busy, spiky, bigIdle] = guests.toSorted((a, b) => hash(a.key, 1) - hash(b.key, 1));
  victim.cores = 2;
  Object.assign(culprit, { cores: node.cores, cpu: 2 });
  Object.assign(busy, { cores: Math.round(node.cores / 5), cpu: 85, steady: true });
  Object.assign(bigIdle, { cores: node.cores, cpu: 1, memory: 97, memoryGiB: 4, steady: true });

  const periodOf = (minutes, daily) => {
    const from = now - minutes * MINUTE - between(0, 1) ** 1.5 * (22 * HOUR - minutes * MINUTE);
    return { from, to: from + minutes * MINUTE, daily };
  };
  const episode = (guest, set, { daily = false, least = 14 } = {}) => {
    const period = periodOf(between(least, 100), daily);
    guest.episodes.push({ ...period, set });
    return period;
  };
  const [tasks, timeline] = [[], []];
  const backup = (guest, least, most) => backupDuring(guest, periodOf(between(least, most), true));
  const backupDuring = (guest, period) => {
    guest.episodes.push({ ...period, set: { disk: 140e6 }, onHost: 0.1 });
    for (let day = 0; day < 7; day++) {
      const [startTime, endTime] = [period.from, period.to].map((time) => new Date(time - day * DAY));
      const { vmid } = guest.resource;
      tasks.push({
        id: `${vmid}-${+startTime}`,
        instance: "node",
        node: "node",
        vmid,
        status: "OK",
        startTime,
        endTime,
      });
    }
    return period;
  };
  episode(spiky, { cpu: 90 }, { daily: true });
  victim.episodes.push(
    { ...periodOf(between(3, 5), true), set: { cpu: 95 } },
    { ...periodOf(40, true), set: { cpu: 60 } },
  );
  for (const guest of [victim, spiky]) backup(guest, 1, 4);
  const job = periodOf(30, true);
  [victim, culprit, busy, spiky, bigIdle].forEach((guest, index) => {
    const from = job.from + index * 4 * MINUTE;
    backupDuring(guest, { from, to: from + 3.8 * MINUTE, daily: true });
  });
  const truth = incident && INCIDENTS[incident]({ victim, culprit, node, episode, backup, timeline, between, now });

  const isOn = ({ from, to, daily }, time) =>
    daily ? (((time - from) % DAY) + DAY) % DAY < to - from : time >= from && time < to;
  function wanted(guest, time) {
    const elapsed = time - start;
    const daylight = guest.steady ? 1 : 0.7 + 0.45 * Math.max(0, Math.sin((2 * Math.PI * elapsed) / DAY));
    const size = guest.steady ? noise / 6 : noise;
    const level = {
      cpu: guest.cpu * daylight * wobble(guest.key, elapsed, size),
      memory: guest.leak ? Math.max(30, guest.leak.level - (guest.leak.perDay * (now - time)) / DAY) : guest.memory,
      disk: guest.disk * daylight * wobble(guest.key + 1, elapsed, size),
      traffic: guest.traffic * daylight * wobble(guest.key + 2, elapsed, size),
      onHost: 0,
    };
    for (const { set, factor, onHost = 0 } of guest.episodes.filter((each) => isOn(each, time))) {
      Object.assign(level, set, { onHost });
      level.traffic *= factor?.traffic ?? 1;
    }
    level.memory = Math.min(100, level.memory * wobble(guest.key + 3, elapsed, noise / 30));
    return level;
  }
  const moments = new Map();
  /** When the guests want more CPU than the node has, all of them are slowed. */
  function readingsAt(time) {
    if (moments.has(time)) return moments.get(time);
    const levels = guests.map((guest) => wanted(guest, time));
    const total = (of) => levels.reduce((sum, level, index) => sum + of(level, guests[index]), 0);
    const demand = 2 + total((level, guest) => (level.cpu * guest.cores) / node.cores + 100 * level.onHost);
    const share = Math.min(1, 99 / demand);
    const readings = new Map(
      guests.map((guest, index) => [guest, { ...levels[index], cpu: levels[index].cpu * share }]),
    );
    const memory = Math.min(99, 8 + total((level, guest) => (level.memory * guest.memoryGiB) / node.memoryGiB));
    moments.set(time, readings.set(node, { cpu: demand * share, memory }));
    return readings;
  }

  for (const each of [node, ...guests]) {
    const { cpu, memory } = readingsAt(now).get(each);
    const total = each.memoryGiB * GIB;
    const metrics = { cpu: { percent: cpu }, memory: { used: (total * memory) / 100, total } };
    each.resource.row = { ...each.resource.row, metrics, ...(each !== node && { proxmox: { cpus: each.cores } }) };
  }
  return { now, node, guests, victim, truth, tasks, timeline, readingsAt, backup, job };
}

const METRICS = { cpu: "cpu", memory: "memory", diskread: "disk", netout: "traffic" };

/** The times of the readings that Pulse has for a range. A week's are taken every 6 minutes, to keep this quick. */
function timesIn(range, now) {
  const length = lengthOf(range);
  const [step, lag] = length <= 2 * HOUR ? [MINUTE, 0] : length <= DAY ? [MINUTE, 12 * MINUTE] : [6 * MINUTE, 2 * HOUR];
  const end = Math.floor((now - lag) / step) * step;
  return Array.from({ length: Math.floor((length - lag) / step) }, (_, index) => end - index * step).reverse();
}

function historyOf({ now, readingsAt }, subject, range, maxPoints) {
  const step = Math.max(lengthOf(range) / maxPoints, lengthOf(range) > DAY ? HOUR : 0);
  const buckets = new Map();
  for (const time of timesIn(range, now)) {
    const timestamp = Math.floor(time / step) * step + step / 2;
    if (!buckets.get(timestamp)?.push(readingsAt(time).get(subject)))
      buckets.set(timestamp, [readingsAt(time).get(subject)]);
  }
  const pointsOf = (gauge) =>
    [...buckets].flatMap(([timestamp, readings]) => {
      const values = readings.flatMap((reading) => reading[gauge] ?? []);
      const value = values.reduce((sum, each) => sum + each, 0) / values.length;
      return values.length > 0 ? [{ timestamp, value, max: Math.max(...values) }] : [];
    });
  return Object.fromEntries(Object.entries(METRICS).map(([metric, gauge]) => [metric, pointsOf(gauge)]));
}

function chartOf({ now, readingsAt }, guest, range, maxPoints) {
  const times = timesIn(range, now);
  const count = Math.min(times.length, maxPoints);
  const kept = Array.from(
    { length: count },
    (_, index) => times[Math.round((index * (times.length - 1)) / (count - 1))],
  );
  const pointsOf = (gauge) => kept.map((timestamp) => ({ timestamp, value: readingsAt(timestamp).get(guest)[gauge] }));
  return Object.fromEntries(Object.entries(METRICS).map(([metric, gauge]) => [metric, pointsOf(gauge)]));
}

/** A simulated Pulse that shows one staged node after another. `diagnose` asks about the victim of the present one. */
export async function startStage() {
  const session = await startFleet({ scopes: ["monitoring:read"] });
  const { pulse, world } = session;
  const shown = { scene: undefined };
  const queryOf = (line) => Object.fromEntries(new URLSearchParams(line.split("?")[1]));
  world.findings.length = 0;
  world.deletedGuests.length = 0;
  pulse.on(/metrics-store/, (response, { line }) => {
    const { resourceId, range, maxPoints } = queryOf(line);
    const { scene } = shown;
    const subject = [scene.node, ...scene.guests].find(({ resource }) => resource.sourceId === resourceId);
    json(response, { end: scene.now, source: "store", metrics: historyOf(scene, subject, range, Number(maxPoints)) });
  });
  pulse.on(/charts\/workloads/, (response, { line }) => {
    const { range, maxPoints } = queryOf(line);
    const served = CHART_RANGES.includes(range) ? range : "1h";
    const charts = shown.scene.guests.map((guest) => [
      `node:node:${guest.resource.vmid}`,
      chartOf(shown.scene, guest, served, Number(maxPoints)),
    ]);
    json(response, { data: Object.fromEntries(charts) });
  });
  pulse.on(/backups\/pve/, (response) =>
    json(response, { data: { backupTasks: shown.scene.tasks, storageBackups: [] } }),
  );
  pulse.on(/timeline/, (response) => json(response, { recentChanges: shown.scene.timeline }));

  function diagnose(scene, at = undefined) {
    shown.scene = scene;
    world.resources = [scene.node, ...scene.guests].map(({ resource }) => resource);
    pulse.requests.length = 0;
    // The week of an earlier scene must not be taken for this one.
    session.clock.skipped += HOUR;
    return session.ask("diagnose", { resourceId: scene.victim.resource.name, at });
  }
  return { ...session, diagnose };
}

/** Whether the first cause is the planted one. Every other seed asks about a moment within the incident. */
export async function isDiagnosedRightly({ diagnose }, seed, options) {
  const scene = stage(seed, options);
  const { truth, now } = scene;
  // Naming the backup job is right for a moment within it, so a control is asked about some other time of day.
  const afterJob = scene.job.to + hash(seed, 77) * 20 * HOUR;
  const quietMoment = afterJob < now ? afterJob : afterJob - DAY;
  const moment = truth ? (truth.period.from + truth.period.to) / 2 : quietMoment;
  const { causes } = await diagnose(scene, seed % 2 ? new Date(moment).toISOString() : undefined);
  if (!truth) return causes.length === 0;
  return causes[0]?.kind === truth.kind && causes[0].resource.name === truth.blamed.resource.name;
}
