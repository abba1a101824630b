// The diffs of a plan's files, for a person who is deciding. They throw system errors: see `attempt`.
import { diffOf } from "../../api/patch.js";
import { readerOf } from "../../api/timeline.js";
import type { Change } from "../../model/change.js";
import { sameState } from "../../model/file-state.js";
import { printable } from "../../model/text.js";
import { decide } from "../../restore/decide.js";
import type { Plan } from "../../restore/planner.js";
import type { Style } from "../style.js";
import { paintPatch } from "./commands/diff.js";

export interface Diff {
  readonly title: string;
  readonly lines: ReadonlyArray<string>;
}

export const planDiffs = (plan: Plan, style: Style) => {
  const actions = new Map(decide(plan.paths, {}).map((action) => [action.path, action]));

  const shown = (change: Change, what: string): Diff => {
    const { patch, summary } = diffOf(change, readerOf(plan.contents.get));
    const hunks = patch.indexOf("\n@@ ");
    const said =
      summary ?? (change.after._tag === "Absent" || change.before._tag === "Absent" ? "empty" : "same content");
    return {
      title: `${printable(change.path)} ${style.dim(`· ${what}`)}`,
      lines: hunks < 0 ? [style.dim(said)] : paintPatch(patch.subarray(hunks + 1), style).split("\n"),
    };
  };

  /** What overwriting would take out of a diverged file beyond the agent's own work, as far as that can be told. */
  const ofOthers = (path: string): Diff | undefined => {
    const { plan: planned, from } = actions.get(path) ?? {};
    if (!from || planned?.verdict._tag !== "Diverged") return undefined;
    const { checkpoint, merged } = planned.verdict;
    if (typeof merged !== "string")
      return shown({ path, before: checkpoint, after: merged }, "the edits that a merge keeps");
    const left = planned.selected.at(-1)?.after;
    return left && !sameState(left, from)
      ? shown({ path, before: left, after: from }, "changed since the agent wrote it")
      : shown({ path, before: checkpoint, after: from }, "changed since the checkpoint");
  };

  /** What the plan does to a file. For one that cannot be merged, why not. */
  const ofPlan = (path: string): Diff | undefined => {
    const action = actions.get(path);
    if (!action || action.skip) return ofOthers(path);
    const what = action.merged ? "as it would be merged" : "as it would change";
    return shown({ path, before: action.from, after: action.to }, what);
  };

  return { ofPlan, ofOthers };
};
