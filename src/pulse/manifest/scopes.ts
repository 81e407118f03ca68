/** Scopes that Pulse also accepts in place of the key. */
const GRANTED_BY = new Map([
  ["actions:plan", ["ai:execute"]],
  ["actions:approve", ["ai:execute", "relay:mobile:access"]],
  ["actions:execute", ["ai:execute", "relay:mobile:access"]],
]);

/** A scope, or several of which any one will do. */
export type Needed = string | string[] | undefined;

/** Scopes that could not be learnt allow everything: Pulse still has the last word. */
export function allowsScope(held: readonly string[] | undefined, needed: Needed): boolean {
  if (held === undefined || needed === undefined) return true;
  const enough = [needed].flat().flatMap((scope) => [scope, ...(GRANTED_BY.get(scope) ?? [])]);
  return ["*", ...enough].some((scope) => held.includes(scope));
}
