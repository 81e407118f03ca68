import { toFailure } from "../../base/failure.ts";
import { groupBy } from "../../base/lists.ts";
import { nearest } from "../../base/text.ts";
import { isoSeconds } from "../../base/time.ts";
import {
  entriesForCheck,
  entriesForProblem,
  problemToAccept,
  readTerms,
  removeAcceptances,
  storeAcceptances,
  subjectOf,
  type Terms,
} from "../../fleet/answers/accept.ts";
import { CHECKS } from "../../fleet/checks/catalogue.ts";
import { entryFinder, resourceOrGroup } from "../../fleet/judge/accepted.ts";
import { faultsOf } from "../../fleet/judge/faults.ts";
import { judge } from "../../fleet/judge/judge.ts";
import {
  type Acceptance,
  changeAcceptances,
  endOf,
  HANDLE,
  readAcceptances,
  WHOLE_FLEET,
} from "../../fleet/kept/accepted-file.ts";
import { isUnlistedGroup } from "../../fleet/model/groups.ts";
import { isNamed, tidy } from "../../fleet/model/names.ts";
import { Scope } from "../../fleet/model/scope.ts";
import type { Survey } from "../../fleet/read/survey.ts";
import { lookUp } from "../../fleet/resolve/look-up.ts";
import { readScope } from "../../fleet/resolve/scope.ts";
import { counted, dotted, momentOf } from "../../views/words.ts";
import { CliError, usageError, withCandidates } from "../cli-error.ts";
import { openRuntime } from "../open-runtime.ts";
import type { Invocation } from "../program.ts";
import { print } from "../terminal.ts";

type Options = Invocation["options"];

const MAX_SHOWN = 20;

export async function accept({ operands: [typed], options }: Invocation): Promise<number> {
  const given = typed === undefined ? undefined : handleOrCheck(typed);
  refuseMisplacedFlags(given, options);
  const { pulse } = await openRuntime({ ...options, insights: true }, () => () => {});
  const survey = pulse.fleet.survey({ keepReads: true });
  try {
    const lines = !given
      ? await list(survey)
      : options.undo
        ? await undo(survey, given, options)
        : await add(survey, given, options);
    const file = options.demo ? "The demo stores nothing." : `The file is ${survey.options.files.accepted.name}`;
    await print([...lines, file].join("\n"));
    return 0;
  } catch (error) {
    const { code, message } = toFailure(error);
    if (code === "invalid_arguments") throw usageError(message);
    if (code !== "accepted_file_unusable") throw withCandidates(error);
    throw new CliError(`${message} Nothing was changed. The file is ${survey.options.files.accepted.name}`);
  }
}

function handleOrCheck(typed: string): string {
  const given = tidy(typed).toLowerCase();
  const ids = CHECKS.filter(({ remark }) => !remark).map(({ id }) => id);
  if (HANDLE.test(given) || ids.includes(given)) return given;
  const meant = nearest(given, ids);
  throw usageError(
    `accept takes a problem's handle from pulse-mcp report, such as alert-0123456789ab, or the id of a check${meant ? `. The nearest is ${meant}` : ", such as backup.none"}.`,
  );
}

function refuseMisplacedFlags(given: string | undefined, options: Options): void {
  const { resource, reason, for: length, undo, list } = options;
  if (!given && (resource ?? reason ?? length ?? undo))
    throw usageError("Give the handle of a problem, or the id of a check.");
  if (given && list) throw usageError("--list takes no handle and no check.");
  if (undo && (reason ?? length)) throw usageError("--undo takes neither --reason nor --for.");
  if (given && HANDLE.test(given) && resource)
    throw usageError("--resource goes with a check. A handle names its resource.");
  // Forgetting the flag must not accept a check everywhere.
  if (given && !HANDLE.test(given) && !resource)
    throw usageError(
      `Say where: --resource NAME for a resource or a group, or --resource ${WHOLE_FLEET} for the fleet.`,
    );
}

async function add(survey: Survey, given: string, options: Options): Promise<string[]> {
  const terms = readTerms(options, survey.now, "--");
  const entries = HANDLE.test(given)
    ? entriesForProblem(await problemToAccept(survey, given), terms)
    : await entriesOfCheck(survey, given, options.resource ?? "", terms);
  await storeAcceptances(survey.options.files, entries);
  return ["Accepted, unless it gets worse:", ...describeAll(entries, await coverageIn(survey), survey.now, MAX_SHOWN)];
}

async function entriesOfCheck(survey: Survey, check: string, where: string, terms: Terms): Promise<Acceptance[]> {
  const scope = await readScope(survey, where);
  const { resource, inventory } = scope;
  // A read may go to the one name that contains the text, which is too loose for silencing something.
  if (resource && !isUnlistedGroup(resource)) await lookUp(survey, where, { exact: true });
  const entries = entriesForCheck(check, await judge(survey, Promise.resolve(new Scope(inventory, resource))), terms);
  if (entries.length > 0) return entries;
  throw new CliError("For a local-only resource only a present problem can be accepted, and that check finds none.");
}

async function undo(survey: Survey, given: string, { resource: where = "" }: Options): Promise<string[]> {
  const { files } = survey.options;
  const isGiven = ({ problem, check, resource, about }: Acceptance): boolean =>
    problem === given || (check === given && [resource, about].some((name) => isNamed(name, tidy(where))));
  // What the file names as it was typed can be undone without Pulse, and after the problem has ended.
  let removed = await changeAcceptances(files.accepted, [], isGiven);
  if (removed.length === 0 && HANDLE.test(given))
    removed = await removeAcceptances(files, await problemToAccept(survey, given));
  if (removed.length === 0)
    throw new CliError("No entry names that. pulse-mcp accept lists each with its handle, or its check and resource.");
  return ["Removed:", ...describeAll(removed, undefined, survey.now, MAX_SHOWN)];
}

async function list(survey: Survey): Promise<string[]> {
  const entries = readAcceptances(survey.options.files.accepted);
  if (entries.length === 0) return ["Nothing is accepted. To accept a problem: pulse-mcp accept HANDLE --reason TEXT"];
  return describeAll(entries, await coverageIn(survey), survey.now);
}

type Coverage = (entry: Acceptance) => string;

/** Makes the function that says what an entry does now. Gives `undefined` if Pulse cannot be read. */
async function coverageIn(survey: Survey): Promise<Coverage | undefined> {
  const judgement = await judge(survey, readScope(survey, undefined)).catch(() => undefined);
  if (!judgement?.scope.inventory.whole) return undefined;
  const { problems, scope, accepted } = judgement;
  const entriesFor = entryFinder(accepted.entries, scope.inventory);
  const pairs = problems.flatMap((problem) => entriesFor(faultsOf(problem)[0]).map((entry) => ({ entry, problem })));
  const bySubject = groupBy(pairs, ({ entry }) => subjectOf(entry));
  return (entry) => {
    const { resource = WHOLE_FLEET } = entry;
    if (resource.toLowerCase() !== WHOLE_FLEET && !resourceOrGroup(resource, scope.inventory))
      return "Pulse lists no one resource or group of that id or name";
    const named = bySubject.get(subjectOf(entry)) ?? [];
    const back = named.filter(({ problem }) => problem.state !== "accepted").length;
    const covered = `covers ${counted(named.length - back, "problem")} now`;
    return back > 0 ? `${covered}, and ${back} came back` : covered;
  };
}

function describeAll(
  entries: Acceptance[],
  coverage: Coverage | undefined,
  now: number,
  most = entries.length,
): string[] {
  const lines = entries.slice(0, most).flatMap((entry) => {
    const { problem, check, resource, about, severity = "warning", reason, until } = entry;
    const subject = problem ? `${problem}  ${about ?? ""}` : `${check} --resource ${about ?? resource}`;
    const end = until ? `${now < endOf(entry) ? "until" : "ended"} ${momentOf(isoSeconds(endOf(entry)))}` : "no end";
    return [`  ${subject}`.trimEnd(), `    ${reason} (${dotted(`up to ${severity}`, end, coverage?.(entry))})`];
  });
  return entries.length > most ? [...lines, `  and ${entries.length - most} more`] : lines;
}
