// Drives the built adapter as a client would, and prints what a model would learn.
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { connectToDemo } from "./lib/connect.mjs";

const client = await connectToDemo(["--insights", "--emit-notifications"], { elicitation: {} });
const heading = (text) => console.log(`\n${text}`);
const say = (text) => console.log(text.replace(/^(?=.)/gm, "  "));

async function call(name, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(`${name} failed: ${result.content[0].text}`);
  return result.structuredContent;
}

client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  say(`The adapter asks the user:\n${params.message.replace(/^/gm, "  | ")}\nThe demo answers yes.`);
  return { action: "accept", content: { confirm: true } };
});
const completed = new Promise((resolve) => {
  client.fallbackNotificationHandler = async ({ method, params }) =>
    method === "notifications/action.completed" && resolve(params);
});

heading("Discovery");
const [{ tools }, { resources }, { prompts }] = await Promise.all([
  client.listTools(),
  client.listResources(),
  client.listPrompts(),
]);
say(`${tools.length} tools, ${resources.length} resources and ${prompts.length} prompts, from a simulated Pulse`);

heading("Triage: get_fleet_context");
const troubled = (await call("get_fleet_context", { hasFindings: true })).resources;
for (const { resourceName, findings } of troubled)
  say(`${resourceName}: ${findings.critical} critical, ${findings.warning} warning`);

heading("What is wrong? get_attention");
const { items } = await call("get_attention");
for (const { severity, resource, message, notice, count } of items)
  say(`${severity}: ${resource.name}: ${message ?? notice}${count ? ` (${count} alerts)` : ""}`);

const pool = items.find(({ kind }) => kind === "zfs");
heading(`Why is ${pool.resource.name} unwell, and who was told? get_resource`);
const { facts, problems } = await call("get_resource", { resourceId: pool.resource.id });
say(`${facts.zfs.devices.join("; ")}\nnotified? ${problems[0].notified}`);

heading("A disk is on order: update_alert");
const { states } = await call("update_alert", {
  alert: pool.alert,
  change: "suppress",
  for: "2d",
  reason: "Disk on order",
});
say(`Pulse now shows ${states.suppressed} alerts as suppressed`);

heading("What happened this week, and what was only noise? get_history");
for (const { resource, flaps, to, ended, lasted, noise, usualLength, timeOfDay, advice } of (
  await call("get_history", { since: "7d" })
).items) {
  if (noise) say(`${resource.name} alerts for ${usualLength} at ${timeOfDay} every day. ${advice}`);
  else if (flaps) say(`${resource.name} flapped ${flaps} times`);
  else if (ended) say(`${resource.name} had an alert for ${lasted}`);
  else if (to) say(`${resource.name} went ${to}`);
}

heading("What needs updating? find_resources");
for (const { name, updates } of (await call("find_resources", { has: "updates" })).resources)
  say(`${name}: ${updates}`);

heading("Did last night's backups run? get_backup_status");
const backups = await call("get_backup_status");
say(`${backups.recoveryPoints.success} succeeded, ${backups.recoveryPoints.failed} failed`);
for (const { problem, resource, host, reason } of backups.problems)
  say(`${problem}: ${resource?.name ?? `a job on ${host}`}: ${reason}`);
for (const { resource } of backups.running.longest) say(`running now: ${resource.name}`);

for (const [question, args] of [
  ["Why was pihole slow four hours ago?", { resourceId: "pihole", at: "4h20m ago" }],
  ["Why is photos slow every night?", { resourceId: "photos" }],
  ["Is postgres heading for trouble?", { resourceId: "postgres" }],
  ["Why is paperless down?", { resourceId: "paperless" }],
]) {
  heading(`${question} diagnose`);
  const [{ kind, message, recurs }] = (await call("diagnose", args)).causes;
  say(`${kind}: ${message}${recurs ? ` It happens ${recurs}.` : ""}`);
}

heading("How loaded is nextcloud? get_metrics");
const { metrics, parent } = await call("get_metrics", { resourceId: "nextcloud", metrics: ["cpu", "memory"] });
for (const [name, { now, mean, peak, trend }] of Object.entries(metrics))
  say(`${name}: ${now}% now, mean ${mean}%, peak ${peak}%, ${trend}`);
say(`its host ${parent.name}: cpu ${parent.cpuPercent}%, memory ${parent.memoryPercent}%`);

heading("Which datastore fills up first? forecast_storage");
// A local-only store has no figures to show.
const measured = (await call("forecast_storage")).stores.filter(({ usedPercent }) => usedPercent !== undefined);
for (const { name, usedPercent, daysUntilFull, forecast } of measured.slice(0, 4)) {
  say(
    `${name}: ${usedPercent}% used, ${daysUntilFull === undefined ? forecast.replaceAll("_", " ") : `full in ${daysUntilFull} days`}`,
  );
}

const { canonicalId: resourceId, resourceName } = troubled.find(({ findings }) => findings.critical > 0);
heading(`One resource: pulse://resource/${resourceId}`);
const { contents } = await client.readResource({ uri: `pulse://resource/${resourceId}` });
const [finding] = JSON.parse(contents[0].text).activeFindings;
say(`${finding.title}. ${finding.recommendation}`);

heading(`Restarting ${resourceName}: run_action`);
const { outcome } = await call("run_action", {
  resourceId: resourceName,
  capabilityName: "restart",
  reason: finding.title,
});
say(`${outcome.execution}, ${outcome.verification}: ${outcome.summary}`);

heading("Notification: notifications/action.completed");
const { payload } = await completed;
say(`${payload.capabilityName} ${payload.state} (${payload.actionId})`);
await client.close();
