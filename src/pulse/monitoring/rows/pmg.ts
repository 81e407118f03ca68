import { number, part, text } from "../lenient.ts";

export const pmg = part({
  uptimeSeconds: number,
  instanceId: text,
  connectionHealth: text,
});
