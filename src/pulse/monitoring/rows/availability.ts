import { flag, part, text } from "../lenient.ts";

export const availability = part({ enabled: flag, available: flag, lastError: text, address: text });
