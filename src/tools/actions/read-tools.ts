import { Failure, toFailure } from "../../base/failure.ts";
import { asObjects, type JsonObject, withFields } from "../../base/json.ts";
import { ACTION_PATH, ACTIONS_PATH, outcomeOf, READ_ACTIONS_SCOPE } from "../../pulse/actions.ts";
import type { PulseClient } from "../../pulse/http/client.ts";
import { isMissingRoute } from "../../pulse/http/response.ts";
import { fillPath, withQuery } from "../../pulse/http/route.ts";
import { objectSchema, type Tool } from "../tool.ts";
import { type ActionBook, auditOf } from "./action-book.ts";

const DEFAULT_LIMIT = 20;

/** `get_action` and `list_actions`, over routes that Pulse has but its manifest does not name. */
export function actionReadTools(client: PulseClient, book: ActionBook, category: string): Tool[] {
  const read = (path: string, signal: AbortSignal): Promise<JsonObject> =>
    client.get(path, { signal }).catch((error) => {
      if (!isMissingRoute(toFailure(error))) throw error;
      throw new Failure(
        "route_unavailable",
        "This Pulse cannot list actions; 6.1 can. See recentActions in get_resource_context.",
      );
    });
  const withOutcome = (target: JsonObject, record: JsonObject): JsonObject => {
    book.note(record);
    return withFields(target, { outcome: outcomeOf(record) });
  };
  const common = { category, mode: "read" as const, scopes: [READ_ACTIONS_SCOPE] };
  return [
    {
      ...common,
      name: "get_action",
      title: "Get action",
      description:
        "Read one action: its plan, approvals, result, and an outcome that says whether it ran and was verified.",
      inputSchema: objectSchema({ actionId: { type: "string", pattern: "^[a-zA-Z0-9_-]+$", maxLength: 128 } }, [
        "actionId",
      ]),
      async run(args, { signal }) {
        const body = await read(fillPath(ACTION_PATH, args), signal);
        return { body: withOutcome(body, auditOf(body)) };
      },
    },
    {
      ...common,
      name: "list_actions",
      title: "List actions",
      description: "List actions, newest first, each with its outcome.",
      inputSchema: objectSchema({
        view: {
          type: "string",
          enum: ["pending", "settled"],
          default: "pending",
          description: "pending: awaiting approval, approved or running. settled: finished, rejected or expired.",
        },
        limit: { type: "integer", minimum: 1, maximum: 500, default: DEFAULT_LIMIT },
      }),
      async run({ view = "pending", limit = DEFAULT_LIMIT }, { signal }) {
        const body = await read(withQuery(ACTIONS_PATH, { view, limit }), signal);
        const actions = asObjects(body.actions).map((action) => withOutcome(action, action));
        const notice = `These are the newest ${limit}. Raise limit to see whether there are more.`;
        return { body: { ...body, actions, ...(actions.length === limit && { notice }) } };
      },
    },
  ];
}
