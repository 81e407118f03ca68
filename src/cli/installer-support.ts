// The functions that scripts/install.js borrows from the release that it is installing.
export { removeLeftovers } from "../base/files.ts";
export { nodePath } from "./setup/node-path.ts";
