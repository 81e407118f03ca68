import { list, number, part, text } from "../lenient.ts";

export const ceph = part({
  fsid: text,
  healthStatus: text,
  healthMessage: text,
  healthChecks: list(part({ summary: text })),
  numOsds: number,
  numOsdsUp: number,
  numOsdsIn: number,
  services: list(part({ type: text, running: number, total: number })),
});
