// Each file in cases/ gives, for some checks' ids, a list of cases. A case is its title, what was read (see `readsOf`),
// and then each symptom that the check must find, in the words of `inWords`. With none, the check must pass.
import { describe, expect, test } from "vitest";
import { CHECKS } from "../../../src/fleet/checks/catalogue.ts";
import { inWords, symptomsIn } from "../../support/checks.ts";

const files = import.meta.glob("./cases/*.ts", { eager: true, import: "default" });
const CASES = Object.assign({}, ...Object.values(files));
const foundBy = (id, given) => symptomsIn(given).filter(({ check }) => check === id);

describe.each(Object.entries(CASES))("%s", (id, cases) => {
  test.each(cases)("%s", (_title, given, ...expected) => {
    expect(foundBy(id, given).map(inWords)).toEqual(expected);
  });
});

test("no two checks have the same id", () => {
  expect(new Set(CHECKS.map(({ id }) => id)).size).toBe(CHECKS.length);
});

test("no two checks list the same kind of alert", () => {
  const kinds = CHECKS.flatMap(({ alerts = [] }) => alerts);
  expect(new Set(kinds).size).toBe(kinds.length);
});

/** What a check's cases lack. Changing a limit must change what some case finds, whichever way it is changed. */
function gapsIn({ id, rules, limits = {} }) {
  const cases = CASES[id] ?? [];
  const results = () => JSON.stringify(cases.map(([, given]) => foundBy(id, given).map(inWords)));
  const found = cases.map(([, given]) => foundBy(id, given));
  const usual = results();
  const isNoticed = (name, factor) => {
    const limit = limits[name];
    limits[name] = limit * factor;
    const changed = results();
    limits[name] = limit;
    return changed !== usual;
  };
  return [
    !found.some((symptoms) => symptoms.length === 0) && "a case that passes",
    !found.some((symptoms) => symptoms.length > 0) && "a case that fails",
    ...Object.keys(rules).map(
      (name) => !found.flat().some(({ rule }) => rule === name) && `a case of the rule ${name}`,
    ),
    ...Object.keys(limits).map(
      (name) => !(isNoticed(name, 0.6) && isNoticed(name, 1.4)) && `a case on each side of ${name}`,
    ),
  ].filter(Boolean);
}

test.each(CHECKS.map((check) => [check.id, check]))(
  "%s has a case for each rule, and on each side of each limit",
  (_id, check) => {
    expect(gapsIn(check)).toEqual([]);
  },
);
