/** The routes for reading actions are outside the manifest. */
export const ACTIONS_PATH = "/api/actions";
export const ACTION_PATH = "/api/actions/{actionId}";
export const PENDING_ACTIONS_PATH = "/api/actions/pending";
export const READ_ACTIONS_SCOPE = "actions:approve";
