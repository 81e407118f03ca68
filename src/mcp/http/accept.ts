const SERVED_TYPES = ["application/json", "text/event-stream"];

/**
 * Rewrites an Accept header as the list of MCP's media types that it allows. The SDKs look for those by name, and would
 * refuse a wildcard. A request with no such header accepts anything.
 */
export function spellOutAccept(header: string | undefined): string {
  const isAllowed = new Map<string, boolean>();
  for (const entry of (header || "*/*").toLowerCase().split(",")) {
    const [range = "", ...parameters] = entry.split(";").map((part) => part.trim());
    isAllowed.set(range, !parameters.some((parameter) => /^q=0(\.0*)?$/.test(parameter)));
  }
  // The most specific range decides.
  return SERVED_TYPES.filter(
    (type) => isAllowed.get(type) ?? isAllowed.get(type.replace(/\/.*/, "/*")) ?? isAllowed.get("*/*"),
  ).join(", ");
}
