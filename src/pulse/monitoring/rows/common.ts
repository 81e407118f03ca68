import { flag, list, number, part, text } from "../lenient.ts";

export const risk = part({ level: text, reasons: list(part({ code: text, severity: text, summary: text })) });
export const disks = list(
  part({ mountpoint: text, device: text, filesystem: text, usage: number, used: number, total: number }),
);

export const memory = part({ total: number, usageUnavailable: flag, swapUsed: number, swapTotal: number });

/** Over the last 1, 5 and 15 minutes. */
export const loadAverage = list(number);
