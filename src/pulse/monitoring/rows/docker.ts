import { flag, number, part, text, time } from "../lenient.ts";
import { disks, loadAverage, memory } from "./common.ts";

export const docker = part({
  memory,
  loadAverage,
  uptimeSeconds: number,
  // An engine
  hostSourceId: text,
  hostname: text,
  runtime: text,
  runtimeVersion: text,
  cpus: number,
  disks,
  identityConflict: part({}),
  command: part({ type: text, status: text, failureReason: text }),
  swarm: part({ nodeId: text, nodeRole: text, clusterId: text, localState: text, error: text }),
  // A container
  containerId: text,
  containerState: text,
  health: text,
  image: text,
  exitCode: number,
  oomKilled: flag,
  restartCount: number,
  startedAt: time,
  finishedAt: time,
  updateStatus: part({ updateAvailable: flag, error: text }),
  labels: part({ "com.docker.swarm.service.id": text, "com.docker.compose.project": text }),
  composeProject: text,
  podman: part({ composeProject: text }),
  // A Swarm service
  serviceId: text,
  mode: text,
  desiredTasks: number,
  runningTasks: number,
  completedTasks: number,
  serviceUpdate: part({ state: text, message: text, completedAt: time }),
  // A Swarm task or node
  desiredState: text,
  currentState: text,
  error: text,
  message: text,
  nodeId: text,
  nodeRole: text,
  availability: text,
  managerReachability: text,
  leader: flag,
});
