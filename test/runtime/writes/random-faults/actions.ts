import { expect } from "vitest";
import { deferred } from "../../../../src/base/deferred.ts";
import { demoResource } from "../../../../src/demo/homelab.ts";

const STEPS = ["plan", "decision", "execute"];
const NEVER = new Promise(() => {});
/** Well within the 20 minutes for which the adapter takes the same call for a retry. */
const RETRY_FOR = 8 * 60_000;

/** `run_action` with its retries, and the event `action.completed`. Each container is meant to restart once. */
export function actions(run) {
  const { pulse, world, listener, random, time } = run;
  const interruptions = new Map();
  const resourceOf = ({ line, body }) => body?.resourceId ?? world.actions.get(line.split("/")[3])?.request.resourceId;
  const runsOf = (resourceId) =>
    [...world.actions.values()].filter(
      ({ request, state }) => request.resourceId === resourceId && ["executing", "completed"].includes(state),
    );
  world.nextReport = () => new Promise((resolve) => setTimeout(resolve, 5));

  // A call is interrupted while Pulse holds one of its requests. At a random moment its answer could be on the wire
  // already, and no server can know that such an answer was lost.
  run.beforeRequest.push(async (request) => {
    const interruption = interruptions.get(`${resourceOf(request)} ${request.line.split("/").at(-1)}`);
    if (!interruption) return;
    interruption.resolve(true);
    for (const _ of [1, 2]) await listener.client.ping().catch(() => {});
  });

  function newRestart() {
    const healthAfterRestart = random(3) === 0 ? "unhealthy" : "healthy";
    const name = `app-${world.resources.length}`;
    const container = demoResource(name, "app-container", "docker", { healthAfterRestart });
    world.resources.push(container);
    return { resourceId: container.id, capabilityName: "restart", reason: "r" };
  }

  /** An impatient model asks twice. Only a pipe makes sure that both calls arrive before either is answered. */
  function restartTwice() {
    const args = newRestart();
    return Promise.all([run.call("run_action", args), !run.isHttp && run.call("run_action", args)]);
  }

  /** A model tries again until it has been shown how the action ended. */
  async function restartAndRetry() {
    const [args, begunAt, interruption] = [newRestart(), time.skipped, deferred()];
    interruptions.set(`${args.resourceId} ${STEPS[random(STEPS.length)]}`, interruption);
    for (let tries = 0; tries < 4 && time.skipped - begunAt < RETRY_FOR; tries++) {
      const { result } = await run.call("run_action", args, tries === 0 ? interruption.promise : NEVER);
      if (result?.body.outcome?.execution === "succeeded") return;
    }
  }

  function check() {
    const logged = run.auditLines().map(({ actionId }) => actionId);
    // A call that withdraws its own plan, because another call's action has run, is on record with that action.
    const goAheads = pulse.sent(/decision$|execute$/).filter(({ body }) => body.outcome !== "rejected");
    for (const { line } of goAheads) expect(logged).toContain(line.split("/")[3]);
    for (const { id } of world.resources) expect(runsOf(id).length, id).toBeLessThanOrEqual(1);

    for (const { args, result } of run.answered("run_action")) {
      const { actionId, resource, outcome } = result.body;
      const hasRun = runsOf(args.resourceId).some(({ id }) => id === actionId);
      if (!result.isError || outcome?.execution === "succeeded") expect(resource.id).toBe(args.resourceId);
      if (outcome?.execution === "succeeded") expect(hasRun, result.text).toBe(true);
      if (outcome?.execution === "not_run") expect(hasRun, result.text).toBe(false);
      const isHealthy = world.find(args.resourceId).healthAfterRestart === "healthy";
      if (outcome?.verification === "verified") expect(isHealthy, result.text).toBe(true);
      if (outcome?.verification === "failed") expect(isHealthy, result.text).toBe(false);
    }

    for (const { id, state, updatedAt } of world.actions.values())
      if (state === "completed") run.expectEventOnce("action.completed", ({ actionId }) => actionId === id, updatedAt);
  }
  return { steps: [restartTwice, restartAndRetry], faulty: /^GET \/api\/(actions\/act_|resources\/app)/, check };
}
