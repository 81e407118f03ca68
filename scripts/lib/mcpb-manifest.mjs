const variable = (name) => `\${${name}}`;

/** The manifest of the Claude Desktop extension. */
export function mcpbManifest({ name, version, description, license, engines }) {
  return {
    manifest_version: "0.3",
    name,
    display_name: "Pulse",
    version,
    description,
    license,
    author: { name: "The pulse-mcp contributors" },
    server: {
      type: "node",
      entry_point: "bin/pulse-mcp.js",
      mcp_config: {
        command: "node",
        args: [
          `${variable("__dirname")}/bin/pulse-mcp.js`,
          `--read-only=${variable("user_config.read_only")}`,
          `--insights=${variable("user_config.insights")}`,
          `--tls-fingerprint=${variable("user_config.tls_fingerprint")}`,
        ],
        env: { PULSE_BASE_URL: variable("user_config.base_url"), PULSE_API_TOKEN: variable("user_config.token") },
      },
    },
    tools_generated: true,
    prompts_generated: true,
    compatibility: { runtimes: { node: engines.node } },
    user_config: {
      base_url: {
        type: "string",
        title: "Pulse's address",
        description: "As in the browser, without a page.",
        default: "http://localhost:7655",
        required: true,
      },
      token: {
        type: "string",
        title: "API token",
        description: "From Settings, API Access in Pulse.",
        sensitive: true,
        required: true,
      },
      read_only: {
        type: "boolean",
        title: "Read only",
        description: "Offer no tool that changes anything.",
        default: true,
      },
      insights: {
        type: "boolean",
        title: "Insights",
        description: "Add tools for alerts, metrics, backups and storage.",
        default: false,
      },
      tls_fingerprint: {
        type: "string",
        title: "Certificate fingerprint",
        description: "SHA-256, only for a self-signed certificate.",
        default: "",
      },
    },
  };
}
