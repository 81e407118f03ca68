/** For each scope, the other scopes that Pulse accepts in its place. */
const GRANTED_BY = new Map([
  ["actions:plan", ["ai:execute"]],
  ["actions:approve", ["ai:execute", "relay:mobile:access"]],
  ["actions:execute", ["ai:execute", "relay:mobile:access"]],
]);

/** A scope, or several of which any one will do. */
export type Needed = string | string[] | undefined;

/** If the token's scopes are unknown, everything is allowed here. Pulse still refuses what the token may not do. */
export function allowsScope(held: readonly string[] | undefined, needed: Needed): boolean {
  if (held === undefined || needed === undefined) return true;
  const enough = [needed].flat().flatMap((scope) => [scope, ...(GRANTED_BY.get(scope) ?? [])]);
  return ["*", ...enough].some((scope) => held.includes(scope));
}
