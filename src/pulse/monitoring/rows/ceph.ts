import { number, part, text } from "../lenient.ts";

export const ceph = part({
  healthStatus: text,
  healthMessage: text,
  numOsds: number,
  numOsdsUp: number,
  numOsdsIn: number,
});
