import { part, text } from "../lenient.ts";

export const pmg = part({ instanceId: text, connectionHealth: text });
