// What a plan says beyond its files: why it must be confirmed, what it does not cover, and what else to know. Pure.
import { hashOf, sizeInStamp } from "../model/file-state.js";
import type { Head } from "../model/head.js";
import { chainOf, type History, type RecordedChange, type Step, stepOf, type Turn } from "../model/history.js";
import { isOutside, nameOf } from "../model/path.js";
import { GAP_BECAUSE, type RecordOf, sameStep } from "../model/record.js";
import { labelOf, listed, printable } from "../model/text.js";
import type { PathPlan } from "./plan.js";
import { namedBy, type Request, type Selection } from "./select.js";

const LONG_STEP_MS = 10_000;
const OTHER_CHAT_MS = 30 * 60_000;
/** File times come from a coarser clock than the journal's. */
const CLOCK_SLACK_MS = 50;

/** The one reason for confirming that is still worth saying afterwards. */
export const COMMITS_STAY = "Files go back, but commits are not undone.";

const LOCKFILES = new Set(
  `package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock Cargo.lock go.sum Gemfile.lock
   composer.lock poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock mix.lock pubspec.lock Podfile.lock packages.lock.json`.split(
    /\s+/,
  ),
);

export interface Cautions {
  /** Reasons to ask before applying. */
  readonly confirm: ReadonlyArray<string>;
  /** Steps that should have been captured and were not, so that the restore cannot be called whole. */
  readonly gaps: ReadonlyArray<string>;
  readonly notes: ReadonlyArray<string>;
}

export interface CautionInput {
  readonly head: Head;
  readonly history: History;
  readonly request: Request;
  readonly selection: Selection;
  readonly paths: ReadonlyArray<PathPlan>;
  readonly branch: string | undefined;
  readonly now: number;
}

const describeStep = ({ turn, step, detail, tool }: Step): string => `${turn}.${step} (${labelOf(detail ?? tool)})`;

export const describeGap = (turn: Turn, gap: RecordOf<"Gap">): string => {
  const step = turn.steps.find((found) => found.step === gap.step);
  const what = step
    ? `Step ${describeStep(step)}`
    : `A step of turn ${turn.turn} (${labelOf(gap.detail ?? "unknown")})`;
  const where = step && gap.detail !== undefined ? ` (${printable(gap.detail)})` : "";
  return `${what} ${gap.reason === "contested" ? "may not be whole" : "is not covered"}: ${GAP_BECAUSE[gap.reason]}${where}.`;
};

/** By the user's own choice of setting or folder, or of running two chats at once: worth a note, but no failure. */
const isExpected = ({ reason }: RecordOf<"Gap">): boolean =>
  reason === "capture-edits" || reason === "broad-folder" || reason === "contested";

const describeGaps = (turns: ReadonlyArray<Turn>, which: (gap: RecordOf<"Gap">) => boolean): Array<string> => {
  const all = [...new Set(turns.flatMap((turn) => turn.gaps.filter(which).map((gap) => describeGap(turn, gap))))];
  return all.length > 4 ? [...all.slice(0, 3), `${all.length - 3} more steps are not covered.`] : all;
};

/** The shell steps from which a path's selected changes were inferred. */
export const shellStepsOf = (history: History, { selected }: PathPlan): Array<Step> =>
  selected
    .flatMap(({ author }) => (author._tag === "Step" ? (stepOf(history, author) ?? []) : []))
    .filter(({ kind }) => kind === "shell");

/** Whether a path that was never stored went away, and one of its kind and size was made by then. */
const mayHaveMoved = ({ selected: [gone], disk, folder }: PathPlan, paths: ReadonlyArray<PathPlan>): boolean => {
  if (gone?.before._tag !== "Unknown" || disk.state._tag !== "Absent") return false;
  const { stamp } = gone.before;
  const isAlike = ({ seq, after }: RecordedChange) =>
    stamp === undefined
      ? seq === gone.seq && after._tag === "Directory"
      : seq <= gone.seq && !folder && after._tag === "File" && sizeInStamp(stamp) === after.size;
  return paths.some(({ selected: [made] }) => made?.before._tag === "Absent" && isAlike(made));
};

/** Files that seem new but are older than their turn, and so were moved in from where no restore can put them back. */
const movedIn = (history: History, paths: ReadonlyArray<PathPlan>): Array<PathPlan> => {
  const changes = paths.flatMap(({ selected }) => selected);
  const [found, left] = [
    new Set(changes.map(({ before }) => hashOf(before))),
    new Set(changes.map(({ after }) => hashOf(after))),
  ];
  // Such a step may have moved the file within the project, and changed it too.
  const lostTrack = changes.filter(({ before, after }) => after._tag === "Absent" && !left.has(hashOf(before)));
  const unclear = new Set(lostTrack.map(({ seq }) => seq));
  return paths.filter(({ selected: [made], disk: { bornAt = Infinity } }) => {
    if (made?.author._tag !== "Step" || made.before._tag !== "Absent" || made.after._tag !== "File") return false;
    const isOlder = bornAt < (history.turns.get(made.author.turn)?.at ?? 0) - CLOCK_SLACK_MS;
    return isOlder && made.after.inode === undefined && !found.has(made.after.hash) && !unclear.has(made.seq);
  });
};

const confirmations = ({ head, history, request, selection, paths, branch, now }: CautionInput): Array<string> => {
  const reasons = [];
  const made = request.kind === "redo" ? selection.undoes : selection.turns.filter(({ changes }) => changes.length > 0);
  const then = made.map((found) => found.branch).findLast((name) => name !== undefined && name !== branch);
  if (then !== undefined && branch !== undefined)
    reasons.push(`Git is now on ${printable(branch)}, and these changes were made on ${printable(then)}.`);

  const moved = selection.turns.flatMap(({ steps }) => steps).filter(({ movedHead }) => movedHead);
  if (moved.length > 0) reasons.push(`Step ${listed(moved.map(describeStep), 3)} moved git's HEAD. ${COMMITS_STAY}`);

  const outside = paths.filter(({ path, folder }) => isOutside(path) && !folder).map(({ path }) => printable(path));
  if (outside.length > 0) reasons.push(`Outside the project: ${listed(outside)}.`);

  const shells = new Set(paths.flatMap((path) => shellStepsOf(history, path)));
  const long = [...shells].filter(({ at, endedAt = now }) => endedAt - at > LONG_STEP_MS);
  if (long.length > 0)
    reasons.push(
      `Step ${listed(long.map(describeStep), 3)} ran for more than ten seconds. A file that you saved meanwhile looks like its work.`,
    );

  const lost = paths.filter((plan) => mayHaveMoved(plan, paths)).map(({ path }) => printable(path));
  if (lost.length > 0)
    reasons.push(`${listed(lost)} cannot be put back, and may have been moved to something that this deletes.`);

  const taken = lost.length > 0 ? [] : movedIn(history, paths).map(({ path }) => printable(path));
  if (taken.length > 0)
    reasons.push(
      `${listed(taken)} is older than its turn. If it was moved in from elsewhere, this deletes the only copy.`,
    );

  const named = request.chat ?? namedBy(request);
  const rival = head.chats.findLast(
    ({ family, changedAt = 0 }) => family !== selection.chat.family && now - changedAt < OTHER_CHAT_MS,
  );
  if (named === undefined && rival)
    reasons.push(
      `Another chat (${rival.agent}) also changed files in the last half hour. This acts on the ${selection.chat.agent} chat that was active last.`,
    );
  return reasons;
};

/** A mark is the whole project's, and a rewind is one chat's. */
const markNotes = ({ history, selection: { checkpoint, changes, foreign } }: CautionInput): Array<string> => {
  if (!checkpoint || checkpoint.turn) return [];
  const selected = new Set([...changes, ...foreign]);
  const others = history.changes.filter(
    (change) => change.seq > checkpoint.seq && change.inEffect && !selected.has(change),
  );
  const chats = new Set(others.flatMap(({ author }) => (author._tag === "Step" ? printable(author.chat) : [])));
  return Array.from(
    chats,
    (chat) => `Another chat's changes since the mark stay. To take them back too, rewind with --chat ${chat}`,
  );
};

const notesOf = (input: CautionInput): Array<string> => {
  const { head, history, paths } = input;
  const { turns, passed } = input.selection;
  // What seems to have changed nothing may be the very turn that went wrong, out of sight.
  const blank = passed.filter(({ changes }) => changes.length === 0);
  const steps = [...turns, ...blank].flatMap((turn) => turn.steps);
  const ranCommands = blank.filter((turn) => turn.steps.some(({ kind }) => kind === "shell"));
  const notes = [...markNotes(input), ...describeGaps(turns, isExpected), ...describeGaps(blank, () => true)];
  if (ranCommands.length > 0 && turns.length > 0)
    notes.unshift(
      `Passed over turn ${listed(
        ranCommands.map(({ turn }) => `${turn}`),
        3,
      )}, whose shell steps changed no covered file.`,
    );

  const background = new Set(
    [
      ...[...turns, ...blank].flatMap((turn) => turn.background),
      ...steps.filter((step) => step.background).map(({ detail, tool }) => detail ?? tool),
    ].map(labelOf),
  );
  if (background.size > 0)
    notes.push(
      `A background command was left running (${listed([...background], 3)}). What it wrote after its step is not undone, and it may still be writing.`,
    );

  const unended = steps.filter(({ scanned, inferred }) => scanned && inferred).map(describeStep);
  if (unended.length > 0)
    notes.push(`Step ${listed(unended, 3)} never reported its end. If it ran on, what it wrote then is not covered.`);

  for (const step of steps.filter(({ ranIn }) => ranIn !== undefined).slice(0, 3)) {
    const folder = step.ranIn ?? "";
    const where = isOutside(folder) ? "outside the project, in" : "in the unscanned folder";
    notes.push(`Step ${describeStep(step)} ran ${where} ${printable(folder)}. What it changed there is not covered.`);
  }

  if (steps.some(({ scanned }) => scanned) && head.unscanned.length > 0)
    notes.push(`Not scanned, so shell changes there are not covered: ${listed(head.unscanned.map(printable))}.`);

  const planned = new Set(paths.map(({ path }) => path));
  const waited = history.changes
    .filter(
      ({ author, path }) =>
        author._tag === "Outside" &&
        !planned.has(path) &&
        steps.some((step) => author.during && sameStep(step, author.during)),
    )
    .map(({ path }) => printable(path));
  if (waited.length > 0)
    notes.push(`Changed while a step waited for permission, so taken as yours: ${listed([...new Set(waited)])}.`);
  return notes;
};

/** What holes in the journal mean: changes may be missing from the plan, or a bare undo may have passed over a turn. */
const damageTo = ({ head, history, request, selection }: CautionInput): Omit<Cautions, "notes"> => {
  const from = selection.checkpoint?.seq ?? selection.turns[0]?.seq ?? 0;
  const [hole] = [...history.holes, ...(history.end < head.seq ? [head.seq] : [])].filter((seq) => seq > from);
  if (hole === undefined || request.kind === "redo") return { confirm: [], gaps: [] };
  const isUndo = request.kind === "undo" && selection.turns.length > 0;
  const isPastIt = isUndo && chainOf(history, selection.chat.tip).some(({ seq }) => seq > from && seq <= hole);
  const isBare = isUndo && request.target === undefined;
  return {
    confirm: isBare ? ["The history is damaged, so this may not be the last turn that changed files."] : [],
    gaps: isPastIt ? [] : ["The history is damaged here, so some changes may be missing. Run takeback doctor."],
  };
};

export const cautionsOf = (input: CautionInput): Cautions => {
  const damage = damageTo(input);
  return {
    confirm: [...confirmations(input), ...damage.confirm],
    gaps: [...describeGaps(input.selection.turns, (gap) => !isExpected(gap)), ...damage.gaps],
    notes: notesOf(input),
  };
};

export const lockfileNote = (written: ReadonlyArray<string>): Array<string> => {
  const lockfiles = written.filter((path) => LOCKFILES.has(nameOf(path))).map(printable);
  return lockfiles.length > 0 ? [`${listed(lockfiles)} changed: reinstall your dependencies.`] : [];
};
