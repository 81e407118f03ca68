/** Scopes that Pulse also accepts in place of the key. */
const GRANTED_BY = new Map([
  ["actions:plan", ["ai:execute"]],
  ["actions:approve", ["ai:execute", "relay:mobile:access"]],
  ["actions:execute", ["ai:execute", "relay:mobile:access"]],
]);

/** Scopes that could not be learnt allow everything: Pulse still has the last word. */
export function allowsScope(held: readonly string[] | undefined, needed: string | undefined): boolean {
  if (held === undefined || needed === undefined) return true;
  return ["*", needed, ...(GRANTED_BY.get(needed) ?? [])].some((scope) => held.includes(scope));
}
