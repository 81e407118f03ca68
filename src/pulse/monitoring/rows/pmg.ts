import { list, number, part, text } from "../lenient.ts";

export const pmg = part({
  instanceId: text,
  uptimeSeconds: number,
  version: text,
  connectionHealth: text,
  queueTotal: number,
  queueDeferred: number,
  queueHold: number,
  nodes: list(part({ name: text, status: text, queueStatus: part({ oldestAge: number }) })),
});
