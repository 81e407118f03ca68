import { NOW, ramp } from "./storage-series.ts";

const HOUR = 3_600_000;
const wave = (day, phase) => Math.sin(2 * Math.PI * (day + phase));

/** Kinds of memory use, in the form of `KINDS` in storage-series.ts. Every leak is full within 7 days. */
export const MEMORY_KINDS = {
  "A leak for 2 to 7 days": (pick) => {
    const [level, days] = [pick(75, 95), pick(2, 7)];
    const growth = pick(4, 65 / Math.max(4, days));
    return (day) => level + growth * Math.max(day, -days);
  },
  "A leak under a daily cycle": (pick) => {
    const [peak, growth, swing, phase] = [pick(78, 92), pick(4, 7), pick(2, 8), pick(0, 1)];
    return (day) => peak + growth * day + swing * (wave(day, phase) - 1);
  },
  "A fast leak for 12 to 48 hours": (pick) => {
    const [level, growth, days] = [pick(70, 92), pick(15, 30), pick(0.5, 2)];
    return (day) => level + growth * Math.max(day, -days);
  },
  "Always high": (pick) => {
    const level = pick(88, 98);
    return () => level;
  },
  "A daily cycle": (pick) => {
    const [peak, swing, phase] = [pick(70, 97), pick(3, 25), pick(0, 1)];
    return (day) => peak + swing * (wave(day, phase) - 1);
  },
  "A sawtooth of 1 to 4 days": (pick) => {
    const [peak, fall, period, phase] = [pick(70, 96), pick(20, 50), pick(1, 4), pick(0, 1)];
    return (day) => peak - fall * (1 - ramp(day, period, phase));
  },
  "A cache that stopped filling 8 to 72 hours ago": (pick) => {
    const [level, growth, days] = [pick(80, 97), pick(8, 30), pick(1 / 3, 3)];
    return (day) => Math.max(20, level + growth * Math.min(0, day + days));
  },
  "A cache that fills ever more slowly": (pick) => {
    const [limit, pace, days] = [pick(80, 96), pick(0.5, 2), pick(2, 6)];
    return (day) => limit - 55 * Math.exp(-Math.max(0, day + days) / pace);
  },
  "A cache that fills again after a restart": (pick) => {
    const [limit, growth, days] = [pick(80, 96), pick(10, 40), pick(0.5, 4)];
    return (day) => (day < -days ? limit : Math.min(limit, 25 + growth * (day + days)));
  },
  "One step up": (pick) => {
    const [level, step, days] = [pick(75, 95), pick(10, 40), pick(0.05, 5)];
    return (day) => (day < -days ? level - step : level);
  },
};

/** A week of two-hour means that ends two hours ago, as Pulse's does, and the present reading. */
export function sampleMemory(levelOn, { noise = 0, pick = (from, _to) => from, days = 7 } = {}) {
  const jitter = () => noise * (pick(-1, 1) + pick(-1, 1) + pick(-1, 1));
  const series = Array.from({ length: days * 12 - 1 }, (_, index) => (index - days * 12) * 2 + 1).map((hour) => {
    const value = (levelOn((hour - 0.5) / 24) + levelOn((hour + 0.5) / 24)) / 2 + jitter();
    return { time: NOW + hour * HOUR, value, peak: value, low: value };
  });
  return [series, { time: NOW, value: levelOn(0) + jitter() }];
}
