/** Pulse has had the routes for reading actions since 6.1, but its manifest names them only after 6.9. */
export const ACTIONS_PATH = "/api/actions";
export const ACTION_PATH = "/api/actions/{actionId}";
export const PENDING_ACTIONS_PATH = "/api/actions/pending";
export const READ_ACTIONS_SCOPE = "actions:approve";
