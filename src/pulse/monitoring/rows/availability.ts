import { flag, part, text } from "../lenient.ts";

export const availability = part({
  targetId: text,
  linkedResourceId: text,
  enabled: flag,
  available: flag,
  lastError: text,
  address: text,
});
