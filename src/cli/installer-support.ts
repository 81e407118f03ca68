// The functions that scripts/install.js borrows from the release that it is installing.
export { removeLeftovers } from "./files/leftovers.ts";
export { nodePath } from "./setup/node-path.ts";
