// Every error code and its meaning. The types come from these tables, and so does the reference in docs/tools.md.

/** The codes that a failed tool result can have. */
export const RESULT_ERRORS = {
  invalid_arguments: "An argument is wrong. Nothing was sent",
  pulse_unreachable: "There is no connection, or the certificate is not trusted (see `fingerprint`). No write was sent",
  timeout: "A read got no answer in time, or a write got no connection or no turn in the queue. No write was sent",
  cancelled: "The client cancelled the call",
  unauthorized: "The token is wrong or revoked",
  missing_scope: "The token lacks `requiredScope`",
  rate_limited: "There have been too many requests. Wait `retryAfterSeconds`",
  redirected: "The server points to `url`, which was not followed",
  unexpected_response: "The answer is HTML, is empty, or is JSON that is cut off or over 256 levels deep",
  response_too_large: "The answer is over 64 MiB, before or after decompression, or has over a million JSON values",
  http_error: "Pulse answered with another `status`. The message has its text",
  route_unavailable: "This Pulse is too old for the tool",
  resource_not_found: "No resource has that id or name",
  ambiguous_resource: "Several resources may have that name. Call again with the id of one of the `candidates`",
  cursor_expired: "The cursor is too old, or is from another tool. Start again without it",
  outcome_unknown: "A write was sent, and [nothing shows](safety.md#proof) what became of it. It may have taken effect",
  not_confirmed: "The user did not say yes. Nothing was run",
  audit_failed: "The audit log cannot be written. Nothing was sent",
  node_id_stale: "The id now means another node. Nothing was sent",
  approval_required: "`run_action` stopped, because Pulse wants another approver",
  action_not_run: "The action did not run. See the [outcome](safety.md#outcomes) beside the error",
  action_failed: "The action failed, and may have had a partial effect",
  verification_failed:
    "The action ran, but a check afterwards found that it did not have the intended effect. Do not repeat it",
  alert_not_found: "No open alert has that handle. It may have ended",
  alert_suppressed: "The alert is suppressed. Unsuppress it before changing its acknowledgement",
  alerts_unavailable: "Not all alerts or resources could be read, so no alert was changed",
  accepted_file_unusable: "The [file of accepted problems](report.md#the-file) has a mistake, or cannot be written",
  not_applied:
    "Pulse accepted the change to an alert, but does not show it. Or, with `includeGuests`, some guests were not changed",
  internal_error: "A fault in pulse-mcp. Please report it",
};

/** The codes that appear only in the `data.error` of a JSON-RPC error, or in `pulse_status`. */
export const OTHER_ERRORS = {
  unknown_tool: "There is no such tool, or the options leave it out",
  unknown_method: "There is no such JSON-RPC method",
  unsupported_revision: "The request is in another revision of MCP than the connection",
  stream_closed: "Pulse, or a proxy, closed the event stream. The adapter reconnects",
};

/** Those of Pulse's own codes that the adapter acts on. */
export const PULSE_ERRORS = {
  action_plan_identity_mismatch: "`planHash` is not the hash of the action's plan. Read the plan again",
  capability_not_found: "The resource does not offer that action",
  operator_state_not_set: "No operator state is stored for the resource",
  attention_item_not_found: "The alert has ended",
};

/**
 * Stands for every code of Pulse's that is not in the tables. No value is ever this text. Plain `string`,
 * even a branded one, would let a comparison with a misspelt code compile.
 */
type OtherPulseCode = "(another code of Pulse's)";

export type ErrorCode =
  keyof typeof RESULT_ERRORS | keyof typeof OTHER_ERRORS | keyof typeof PULSE_ERRORS | OtherPulseCode;

/** Lets a code from Pulse's answer pass through, whether or not the adapter knows it. */
export function pulseCode(code: string): ErrorCode {
  return code as ErrorCode;
}
