import type { JsonObject } from "../../base/json.ts";

/** Sends a message down the pipe. A notification settles once the client has room for more. */
export type Send = (message: JsonObject) => Promise<void>;

/** Hands a message to the SDK that serves it. */
export type Receive = (message: JsonObject) => void;
