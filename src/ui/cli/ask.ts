// Asks a person at a terminal about a plan. The harmless answer is always the one that Enter gives.
import { confirm, isCancel, log, select } from "@clack/prompts";
import { preview } from "../../api/restorer.js";
import { count, printable } from "../../model/text.js";
import type { Decision, Decisions } from "../../restore/decide.js";
import type { FileOutcome } from "../../restore/outcome.js";
import type { Plan } from "../../restore/planner.js";
import { describePlan } from "../outcome-text.js";
import type { Style } from "../style.js";

const choices = (mergeable: boolean): Array<{ value: Decision; label: string; hint: string }> => [
  ...(mergeable ? [{ value: "merge", label: "Merge", hint: "the agent's lines go back, yours stay" } as const] : []),
  { value: "keep", label: "Keep", hint: "leave it as it is" },
  { value: "overwrite", label: "Overwrite", hint: "back to the checkpoint; redo returns your version" },
];

const askAbout = async (files: ReadonlyArray<FileOutcome>): Promise<Record<string, Decision> | undefined> => {
  const all =
    files.length > 1
      ? await select<Decision | "each">({
          message: `${count(files.length, "file")} changed since the agent wrote them`,
          options: [
            ...choices(files.some(({ mergeable }) => mergeable)),
            { value: "each", label: "Decide file by file" },
          ],
        })
      : "each";
  if (isCancel(all)) return undefined;
  const decided: Array<[string, Decision]> = [];
  for (const { path, by, mergeable = false } of files) {
    const decision =
      all === "each" ? await select({ message: `${printable(path)}: ${by}`, options: choices(mergeable) }) : all;
    if (isCancel(decision)) return undefined;
    decided.push([path, decision]);
  }
  return Object.fromEntries(decided);
};

/** Enter says no. */
export const agrees = async (what: string): Promise<boolean> =>
  (await confirm({ message: `${what} Go ahead?`, initialValue: false })) === true;

/** The decisions to apply the plan with, or `undefined` if the person said no. */
export const ask = async (
  plan: Plan,
  given: Decisions,
  confirmed: boolean,
  style: Style,
): Promise<Decisions | undefined> => {
  const shown = preview(plan, given);
  log.message(describePlan(shown, style));
  const undecided = shown.files.filter(
    ({ path, diverged }) => diverged && !given.onDivergence && !Object.hasOwn(given.decide ?? {}, path),
  );
  const decide = await askAbout(undecided);
  if (!decide) return undefined;
  const needsYes = !confirmed && (shown.kind === "rewind" || shown.confirm.length > 0);
  const agreed = !needsYes || (await confirm({ message: "Go ahead?", initialValue: false })) === true;
  return agreed ? { ...given, decide: { ...given.decide, ...decide } } : undefined;
};
