import { flag, list, number, part, text } from "../lenient.ts";
import { risk } from "./common.ts";

export const truenas = part({
  uptimeSeconds: number,
  hostname: text,
  version: text,
  storageRisk: risk,
  services: list(part({ service: text, enabled: flag, state: text })),
  app: part({
    state: text,
    upgradeAvailable: flag,
    imageUpdatesAvailable: flag,
    containers: list(part({ serviceName: text, state: text })),
  }),
  vm: part({ vcpus: number, memoryBytes: number, state: text, domainState: text, autostart: flag }),
  share: part({ protocol: text, enabled: flag, locked: flag, readOnly: flag }),
});
