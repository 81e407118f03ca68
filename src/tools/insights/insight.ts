/** Every list is worst first, so a small first page answers the question. */
const PAGE_BYTES = 5900;

/** What the tools that read the fleet have in common. */
export const INSIGHT = { buildsOn: ["get_fleet_context"], risk: "read" as const, pageBytes: PAGE_BYTES };

/** A view draws its tool's own answer, unpaged. A client keeps that with the conversation, so it is limited too. */
export const MAX_VIEW_ROWS = 200;
