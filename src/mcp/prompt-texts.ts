import type { WorkflowPrompt } from "../pulse/manifest/manifest.ts";

/** The adapter's own prompts. They are offered together with the insight tools. */
export const OWN_PROMPTS: WorkflowPrompt[] = [
  {
    name: "pulse_morning_check",
    title: "Morning check",
    description: "What is wrong, what changed overnight, and whether the backups ran.",
    arguments: [],
  },
  {
    name: "pulse_weekly_report",
    title: "Weekly report",
    description: "The week's problems, backups, storage, updates and idle guests.",
    arguments: [],
  },
];

/** A word with an underscore in a step is taken for a tool's name. These are the tools whose names have none. */
export const ONE_WORD_TOOLS = ["diagnose"];

const UNCHECKED = "Say what could not be checked, and do not call that healthy.";

/**
 * The manifest names its prompts, but has no text for them. A step is left out if a tool that it names is not
 * listed; of a step with several wordings, the first that can be followed is used.
 */
export const STEPS = new Map<string, (string | string[])[]>([
  [
    "pulse_triage_fleet",
    [
      "Tell me what in my fleet needs attention.",
      [
        "Call get_attention for the alerts, the faults that raise none, and Patrol's findings.",
        "Call get_fleet_context for Patrol findings, pending approvals and counts of alerts; it knows nothing of metrics or backups, so zeros are no all-clear.",
      ],
      ["Read the worst few with get_resource.", "Read the worst few with get_resource_context."],
      "For one that is slow or down with no plain reason, call diagnose.",
      "Rank them, each with its evidence and the next step that you would take.",
      UNCHECKED,
    ],
  ],
  [
    "pulse_operations_loop",
    [
      "Help me take one Patrol finding from evidence to a checked fix.",
      [
        "See where things stand with get_attention.",
        "See where things stand with get_patrol_control_status and get_fleet_context.",
      ],
      "Read the affected resource with get_resource_context.",
      "If it is slow or down, call diagnose for the cause.",
      "Before you propose to stop or reboot anything, call assess_impact, and tell me its blockers and what it could not check.",
      [
        "If an action would help, tell me which and why. Once I agree, call run_action, once. Report its outcome as it stands.",
        "If an action would help, find it with list_resource_capabilities, call plan_action, and show me the plan.",
      ],
      "Call resolve_finding only after the outcome is verified.",
    ],
  ],
  [
    "pulse_investigate_resource",
    [
      "Look into the resource given below.",
      [
        "Call get_resource for its state, its host and what runs on it.",
        "Call get_resource_context for its state, findings, operator notes and recent actions.",
      ],
      "Call diagnose for why it is, or was, slow or down.",
      "Call get_metrics for its load and its host's.",
      "Call get_history for what changed.",
      "Tell me what is wrong, if anything, and what shows it.",
      "If you would reboot it, call assess_impact first.",
    ],
  ],
  [
    "pulse_review_finding",
    [
      "Review the Patrol finding given below.",
      ["Find it with list_findings.", "Find it with get_attention."],
      ["Check it against get_resource for its resource.", "Check it against get_resource_context for its resource."],
      "If it is about load or an outage, call diagnose for the cause.",
      "If the fix would stop or reboot something, call assess_impact first.",
      "Recommend one of: fix it with an action, acknowledge, snooze, dismiss or resolve. Say why.",
    ],
  ],
  [
    "pulse_morning_check",
    [
      "Give me the morning check of my fleet, in a few lines, worst first.",
      "Call get_attention for what is wrong now.",
      'Call get_history with since "24h" for what changed.',
      "Call diagnose for anything that was slow or down overnight.",
      "Call get_backup_status for last night's backups.",
      "Call forecast_storage, and mention what fills up within two weeks.",
      UNCHECKED,
    ],
  ],
  [
    "pulse_weekly_report",
    [
      "Write the weekly report on my fleet, with what I should do first.",
      "Call get_attention for what is still wrong.",
      'Call get_history with since "7d" for what happened, and what keeps coming back.',
      'Call get_backup_status with since "7d" for failed backups, unprotected guests, replication and old snapshots.',
      "Call forecast_storage for what fills up.",
      'Call find_resources with has "updates", and again for the guests with the lowest mean load over 7 days.',
      "Call diagnose for what keeps coming back.",
      "Call assess_impact for a host that needs a reboot.",
      UNCHECKED,
    ],
  ],
]);
