// From a plan and a person's decisions to exactly what will be written. Pure.
import { absent, type FileState, sameState } from "../model/file-state.js";
import type { RecordedChange } from "../model/history.js";
import { ancestorsOf, byPath } from "../model/path.js";
import { NOT_EMPTY } from "./news.js";
import { type PathPlan, UNSURE } from "./plan.js";

export const DECISIONS = ["merge", "keep", "overwrite"] as const;
export type Decision = (typeof DECISIONS)[number];

export interface Decisions {
  /** For every diverged file. */
  readonly onDivergence?: Decision | undefined;
  /** For single files, by path. `keep` works on any file of the plan. */
  readonly decide?: Readonly<Record<string, Decision>> | undefined;
}

export interface Action {
  readonly path: string;
  /** None for a folder that is made only so that a file has somewhere to go. */
  readonly plan: PathPlan | undefined;
  readonly from: FileState;
  /** The same as `from` where nothing is written. */
  readonly to: FileState;
  readonly reverses: ReadonlyArray<RecordedChange>;
  readonly merged?: boolean;
  /** Why it is left as it is. A quiet reason does not count as a skipped file. */
  readonly skip?: { readonly reason: string; readonly quiet?: boolean };
  readonly undecided?: boolean;
}

const NEW_FOLDER: FileState = { _tag: "Directory", mode: 0o755 };

export const writes = ({ from, to, skip }: Action): boolean => !skip && from !== to && !sameState(from, to);

/** Whether a file's other hard links change with it. Not if the reversed changes made the link: they did not change those. */
export const keepsLinks = ({ from, to, reverses }: Action): boolean => {
  const inodeOf = (state: FileState) => (state._tag === "File" ? state.inode : undefined);
  const inode = inodeOf(from);
  const madeLink = reverses.some(({ before, after }) => inodeOf(after) === inode && inodeOf(before) !== inode);
  return inode !== undefined && to._tag === "File" && !madeLink;
};

const firstSelected = ({ selected, foreign }: PathPlan): number =>
  Math.min(selected[0]?.seq ?? Infinity, foreign[0]?.seq ?? Infinity);

/** Who else wrote a diverged file, as far as the history knows. */
export const otherAuthors = (plan: PathPlan): Array<string> => {
  const { selected, all, disk } = plan;
  const since = firstSelected(plan);
  const chat = selected.map(({ author }) => (author._tag === "Outside" ? undefined : author.chat)).at(-1);
  const later = all.filter(({ seq }) => seq >= since);
  const authors = later
    .filter((change) => change.inEffect && !selected.includes(change))
    .flatMap(({ author, reverses }) => {
      if (author._tag === "Outside") return "hand-edited";
      if (author._tag === "Restore")
        return reverses.some((seq) => seq < since) ? `changed by restore ${author.id}` : [];
      return `changed by turn ${author.turn}${author.chat === chat ? "" : " of another chat"}`;
    });
  const states = [...later.slice(1).map(({ before }) => before), disk.state];
  const unexplained = later.some(({ after }, n) => !sameState(after, states[n] ?? after));
  if (unexplained) authors.push("hand-edited");
  if (authors.length === 0) authors.push(selected.some(({ unsure }) => unsure) ? UNSURE : "hand-edited");
  return [...new Set(authors)];
};

const actionFor = (plan: PathPlan, { onDivergence, decide = {} }: Decisions): Action => {
  const { path, verdict, selected, foreign, all } = plan;
  const from = plan.disk.state;
  const go = (to: FileState, reverses: ReadonlyArray<RecordedChange>): Action => ({ path, plan, from, to, reverses });
  const skip = (reason: string): Action => ({ ...go(from, []), skip: { reason } });
  const own = Object.hasOwn(decide, path) ? decide[path] : undefined;

  if (verdict._tag === "Impossible") return skip(verdict.reason);
  if (verdict._tag === "Clean") {
    const action = go(verdict.to, [...selected, ...foreign]);
    return own === "keep" && writes(action) ? skip("kept") : action;
  }
  const decision = own ?? onDivergence;
  const by = otherAuthors(plan).join(", ");
  if (decision === "keep") return skip(by);
  if (decision === "overwrite")
    return go(
      verdict.checkpoint,
      all.filter(({ seq }) => seq >= firstSelected(plan)),
    );
  const { merged } = verdict;
  const action =
    typeof merged === "string"
      ? skip(merged === UNSURE ? by : `${by}; ${merged}`)
      : { ...go(merged, selected), merged: true };
  return { ...action, undecided: decision === undefined };
};

const skipped = (action: Action, reason: string, quiet = false): Action => ({
  ...action,
  to: action.from,
  reverses: [],
  merged: false,
  skip: { reason, quiet },
});

/** In path order. Beyond each file's own decision, paths depend on the folders above them and the files below. */
export const decide = (plans: ReadonlyArray<PathPlan>, decisions: Decisions): Array<Action> => {
  const actions = new Map(plans.map((plan) => [plan.path, actionFor(plan, decisions)]));
  // Nobody is asked about a folder, so other people's folders share the fate of their files.
  const sparesOthers = [...actions.values()].some(
    ({ plan, skip, merged }) => plan?.foreign.length && plan.verdict._tag === "Diverged" && (skip || merged),
  );

  for (const action of Array.from(actions.values())) {
    const { path, plan, to } = action;
    if (!plan || action.skip) continue;
    if (plan.folder && plan.selected.length === 0 && sparesOthers && writes(action))
      actions.set(path, skipped(action, "kept", true));
    const { blockedBy, missingParents = [] } = plan.disk;
    if (blockedBy !== undefined) {
      const blocker = actions.get(blockedBy);
      const cleared =
        blocker !== undefined && writes(blocker) && (to._tag === "Absent" || blocker.to._tag === "Directory");
      const wasThere = plan.selected.at(-1)?.after._tag !== "Absent";
      if (!cleared && (to._tag !== "Absent" || wasThere)) {
        actions.set(path, skipped(action, `${blockedBy} is no longer a folder`, plan.folder && to._tag === "Absent"));
        continue;
      }
    }
    if (to._tag === "Absent" || actions.get(path)?.skip) continue;
    for (const folder of missingParents) {
      const planned = actions.get(folder);
      if (planned?.to._tag === "Directory") continue;
      if (planned && planned.to._tag !== "Absent")
        actions.set(path, skipped(action, `${folder} is no longer a folder`));
      else
        actions.set(folder, {
          path: folder,
          plan: planned?.plan,
          from: absent,
          to: NEW_FOLDER,
          reverses: planned?.reverses ?? [],
        });
    }
  }

  const ordered = [...actions.values()].sort(byPath);
  const occupied = new Set<string>();
  return ordered
    .toReversed()
    .map((action) => {
      const leaves = action.from._tag === "Directory" && action.to._tag !== "Directory";
      const strangers = action.plan?.disk.children?.some((child) => !actions.has(child));
      const final =
        leaves && (strangers || occupied.has(action.path))
          ? skipped(action, NOT_EMPTY, action.to._tag === "Absent" && action.plan?.folder)
          : action;
      if (final.to._tag !== "Absent") for (const folder of ancestorsOf(final.path)) occupied.add(folder);
      return final;
    })
    .reverse();
};
