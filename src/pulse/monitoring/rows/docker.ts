import { flag, number, part, text } from "../lenient.ts";
import { disks } from "./common.ts";

export const docker = part({
  hostSourceId: text,
  hostname: text,
  containerId: text,
  containerState: text,
  health: text,
  image: text,
  exitCode: number,
  restartCount: number,
  updateStatus: part({ updateAvailable: flag }),
  serviceId: text,
  desiredTasks: number,
  runningTasks: number,
  serviceUpdate: part({ state: text }),
  cpus: number,
  disks,
});
