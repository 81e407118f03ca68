/** Every list is worst first, so a small first page answers the question. */
const PAGE_BYTES = 5900;

/** What the tools that read the fleet have in common. */
export const INSIGHT = { buildsOn: ["get_fleet_context"], risk: "read" as const, pageBytes: PAGE_BYTES };
