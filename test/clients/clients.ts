import { anthropicMessages, chatCompletions, geminiContent, openaiResponses } from "./model-apis.ts";

const KEY = "dummy-key";
const PROMPT = "Look after the fleet.";
const switchedOn = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));

/**
 * Each client as a user has it before `setup`: pointed at `model`, with telemetry and updates off, and
 * allowing all of Pulse's tools. `files` go into the home folder.
 */
export const CLIENTS = {
  "claude-code": {
    api: anthropicMessages,
    command: ["claude", "--print", PROMPT],
    configure: (model) => ({
      files: { ".claude/settings.json": { permissions: { allow: ["mcp__pulse"] } } },
      env: {
        ANTHROPIC_BASE_URL: model,
        ANTHROPIC_API_KEY: KEY,
        // Offers every tool at once, so that one script serves all clients. tool-search.test.ts covers the default.
        ENABLE_TOOL_SEARCH: "false",
        // It adds a slow server's tools in a later turn, which a script does not wait for.
        CLAUDE_CODE_MCP_STARTUP_WAIT_MS: "20000",
        ...switchedOn("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"),
        ...switchedOn("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
      },
    }),
  },
  codex: {
    api: openaiResponses,
    command: ["codex", "exec", "--skip-git-repo-check", PROMPT],
    configure: (model) => ({
      files: {
        ".codex/config.toml": {
          model: "scripted",
          model_provider: "local",
          model_providers: { local: { name: "local", base_url: `${model}/v1`, env_key: "MODEL_KEY" } },
          check_for_update_on_startup: false,
          analytics: { enabled: false },
          feedback: { enabled: false },
          features: { plugins: false, apps: false },
          web_search: "disabled",
          // An earlier entry over HTTP, whose keys Codex would not accept beside a command.
          mcp_servers: {
            pulse: {
              url: model,
              bearer_token_env_var: "MODEL_KEY",
              http_headers: { a: "b" },
              default_tools_approval_mode: "approve",
            },
          },
        },
      },
      env: { MODEL_KEY: KEY },
    }),
  },
  gemini: {
    api: geminiContent,
    command: ["gemini", "--model", "scripted", "--prompt", PROMPT],
    configure: (model) => ({
      files: {
        ".gemini/settings.json": {
          general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          security: { auth: { selectedType: "gemini-api-key" } },
          mcpServers: { pulse: { httpUrl: model, trust: true } },
        },
      },
      env: { GOOGLE_GEMINI_BASE_URL: model, GEMINI_API_KEY: KEY, GEMINI_CLI_TRUST_WORKSPACE: "true" },
    }),
  },
  opencode: {
    api: chatCompletions,
    command: ["opencode", "run", PROMPT],
    configure: (model) => ({
      files: {
        ".config/opencode/opencode.json": {
          share: "disabled",
          enabled_providers: ["local"],
          model: "local/scripted",
          provider: {
            local: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${model}/v1`, apiKey: KEY },
              models: { scripted: {} },
            },
          },
          permission: "allow",
        },
      },
      env: {
        npm_config_offline: "true",
        ...switchedOn("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_PURE"),
        ...switchedOn("OPENCODE_DISABLE_DEFAULT_PLUGINS", "OPENCODE_DISABLE_LSP_DOWNLOAD"),
      },
    }),
  },
};
