export type ConfirmMode = "ask" | "require" | "off";

export const DEFAULT_BUDGET = 32_000;

/** The options that shape what a client can do. */
export interface Settings {
  readOnly: boolean;
  /** Toolsets and names of tools, or `undefined` for all. */
  toolsets: string[] | undefined;
  confirm: ConfirmMode;
  org: string | undefined;
  /** `undefined` leaves it to the default for each client. */
  maxResultBytes: number | undefined;
  insights: boolean;
  revealAddresses: boolean;
}

/** Codex cuts the middle out of a longer result and keeps its cursor, so that paging would skip rows. */
const CODEX_BUDGET = 10_000;

export function budgetFor({ maxResultBytes }: Settings, clientName = ""): number {
  return maxResultBytes ?? (/^codex/i.test(clientName) ? CODEX_BUDGET : DEFAULT_BUDGET);
}
