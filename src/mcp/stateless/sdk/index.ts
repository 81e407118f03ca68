// A bundle of its own. It holds only the library, so that none of this program's classes exists twice.
export { createMcpHandler, createRequestStateCodec, Server } from "@modelcontextprotocol/server";
export { serveStdio } from "@modelcontextprotocol/server/stdio";
