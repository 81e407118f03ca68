/** Keys of an earlier entry that say how it connected, and may hold its token. Its other keys are the user's, and stay. */
export const CONNECTION_KEYS = ["type", "command", "args", "env", "environment", "url", "headers"];
