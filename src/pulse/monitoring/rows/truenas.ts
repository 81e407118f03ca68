import { flag, number, part, text } from "../lenient.ts";

export const truenas = part({
  uptimeSeconds: number,
  hostname: text,
  app: part({ upgradeAvailable: flag, imageUpdatesAvailable: flag }),
  vm: part({ vcpus: number, memoryBytes: number }),
});
