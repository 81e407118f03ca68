import { flag, list, number, part, text } from "../lenient.ts";

export const kubernetes = part({
  namespace: text,
  nodeUid: text,
  nodeName: text,
  ready: flag,
  unschedulable: flag,
  capacityCpuCores: number,
  podPhase: text,
  podReason: text,
  podMessage: text,
  podContainers: list(part({ name: text, ready: flag, reason: text })),
  restarts: number,
  image: text,
  desiredReplicas: number,
  readyReplicas: number,
  desiredNumberScheduled: number,
  numberReady: number,
  phase: text,
  message: text,
});
