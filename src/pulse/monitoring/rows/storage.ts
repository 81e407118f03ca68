import { dictionary, flag, list, number, part, text } from "../lenient.ts";
import { risk } from "./common.ts";

const zfsErrors = { readErrors: number, writeErrors: number, checksumErrors: number };
export const storage = part({
  content: text,
  nodes: list(text),
  type: text,
  shared: flag,
  enabled: flag,
  active: flag,
  arrayState: text,
  zfsPoolState: text,
  risk,
  consumerCount: number,
  topConsumers: list(part({ name: text })),
  zfsPool: part({
    name: text,
    state: text,
    status: text,
    scan: text,
    ...zfsErrors,
    devices: list(part({ name: text, disk: text, type: text, state: text, missing: flag, ...zfsErrors })),
  }),
});

export const physicalDisk = part({
  devPath: text,
  model: text,
  serial: text,
  wwn: text,
  diskType: text,
  health: text,
  wearout: number,
  temperature: number,
  sizeBytes: number,
  /** Unraid's count of failed reads and writes. */
  errorCount: number,
  risk,
  smart: dictionary(number),
});
