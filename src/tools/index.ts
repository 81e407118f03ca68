import { announcesChanges } from "../pulse/events/changes.ts";
import { type Capability, findCapability, type Manifest } from "../pulse/manifest/manifest.ts";
import type { Tool } from "../runtime/tool.ts";
import { inPlaceOfPulses } from "./actions/action-reader.ts";
import { decideAction } from "./actions/decide-action.ts";
import { executeAction } from "./actions/execute-action.ts";
import { getAction } from "./actions/get-action.ts";
import { listActions } from "./actions/list-actions.ts";
import { planAction, refreshAction } from "./actions/plan-action.ts";
import { runAction } from "./actions/run-action.ts";
import { applyDeclarativeConfig } from "./apply-declarative-config.ts";
import { byName } from "./context/by-name.ts";
import { findingWrite, isFindingWrite } from "./context/finding-write.ts";
import { getFleetContext } from "./context/get-fleet-context.ts";
import { getResourceContext } from "./context/get-resource-context.ts";
import { listFindings } from "./context/list-findings.ts";
import { fromManifest } from "./from-manifest.ts";
import { addNode } from "./nodes/add-node.ts";
import { listNodes } from "./nodes/list-nodes.ts";
import { isNodeWrite, nodeWrite } from "./nodes/node-write.ts";
import { removeNode } from "./nodes/remove-node.ts";
import { clearOperatorState } from "./operator-state/clear-operator-state.ts";
import { getOperatorState } from "./operator-state/get-operator-state.ts";
import { setOperatorState } from "./operator-state/set-operator-state.ts";
import { updateOperatorState } from "./operator-state/update-operator-state.ts";
import { pulseStatus } from "./pulse-status.ts";
import { waitForEvents } from "./wait-for-events.ts";

/** The capabilities that need more care than `fromManifest` takes. */
const SPECIAL = new Map<string, (capability: Capability) => Tool>([
  ["get_resource_context", getResourceContext],
  ["list_resource_capabilities", byName],
  ["get_fleet_context", getFleetContext],
  ["list_findings", listFindings],
  ["list_nodes", listNodes],
  ["add_node", addNode],
  ["remove_node", removeNode],
  ["apply_declarative_config", applyDeclarativeConfig],
  ["get_operator_state", getOperatorState],
  ["set_operator_state", setOperatorState],
  ["clear_operator_state", clearOperatorState],
  ["plan_action", planAction],
  ["refresh_action", refreshAction],
  ["decide_action", decideAction],
  ["execute_action", executeAction],
]);

function makerOfKind(capability: Capability): (capability: Capability) => Tool {
  if (isNodeWrite(capability)) return nodeWrite;
  return isFindingWrite(capability) ? findingWrite : fromManifest;
}

/**
 * Returns a maker for every tool, in the order of the listing. Each tool is made separately, so that a broken schema
 * loses only that tool.
 */
export function toolsOf(manifest: Manifest | undefined, insights: Tool[]): (() => Tool)[] {
  const pulses = (manifest?.capabilities ?? []).map((capability) => {
    const make = SPECIAL.get(capability.name) ?? makerOfKind(capability);
    return () => make(capability);
  });
  const setter = findCapability(manifest, "set_operator_state");
  const readers = [getAction, listActions].map((tool) => () => inPlaceOfPulses(tool, manifest));
  const own = [runAction, waitForEvents(insights.length > 0 || announcesChanges(manifest)), ...insights, pulseStatus];
  return [
    ...pulses,
    ...(setter ? [() => updateOperatorState(setter)] : []),
    ...readers,
    ...own.map((tool) => () => tool),
  ];
}
