export type ConfirmMode = "ask" | "require" | "off";

export const DEFAULT_BUDGET = 32_000;

/** The options that shape what a client can do. */
export interface Settings {
  readOnly: boolean;
  /** The toolsets and the single tools that were chosen. `undefined` means all of them. */
  toolsets: string[] | undefined;
  confirm: ConfirmMode;
  /** The tools, in lower case, for which the client shows a prompt of its own. */
  clientApproves: string[] | undefined;
  org: string | undefined;
  /** What the user calls this Pulse, to tell it from their others. */
  name: string | undefined;
  /** If this is `undefined`, each client gets its default budget. */
  maxResultBytes: number | undefined;
  insights: boolean;
  revealAddresses: boolean;
}

/** Codex cuts the middle out of a longer result but keeps the cursor at its end, so paging would skip rows. */
const CODEX_BUDGET = 10_000;

export function budgetFor({ maxResultBytes }: Settings, clientName = ""): number {
  return maxResultBytes ?? (/^codex/i.test(clientName) ? CODEX_BUDGET : DEFAULT_BUDGET);
}

export const WITHOUT_INSIGHTS =
  "The tools for alerts, metrics, backups and storage are off. To turn them on, add --insights to pulse-mcp's arguments, or give it to pulse-mcp setup.";
