// The planner: for one path, from the selected changes and what is on disk to what a restore could do. Pure.
import { changesNothing, isFolderChange } from "../model/change.js";
import { type File, type FileState, holds, sameState, type Seen, UNKNOWN_BECAUSE } from "../model/file-state.js";
import { sha256 } from "../model/hash.js";
import type { RecordedChange } from "../model/history.js";
import { isInGit } from "../model/path.js";
import { isBinary, mergeBack } from "./merge.js";

export interface OnDisk extends Seen {
  /** An ancestor that is a link or a file. */
  readonly blockedBy?: string | undefined;
  /** For a file that the selected changes made: when the file system first had it, if it says. */
  readonly bornAt?: number | undefined;
  /** For a folder, the paths in it. For nothing, the ancestors that are missing too. */
  readonly children?: ReadonlyArray<string> | undefined;
  readonly missingParents?: ReadonlyArray<string> | undefined;
}

export interface PathInput {
  readonly path: string;
  readonly disk: OnDisk;
  /** The chat's own selected changes, everyone else's for a workspace rewind, and all that the history has. Oldest first. */
  readonly selected: ReadonlyArray<RecordedChange>;
  readonly foreign: ReadonlyArray<RecordedChange>;
  readonly all: ReadonlyArray<RecordedChange>;
}

/** File contents by hash. What a merge makes is added. */
export interface Contents {
  readonly get: (hash: string) => Buffer | undefined;
  readonly add: (hash: string, bytes: Buffer) => void;
}

export type Verdict =
  /** The path can simply go back, which may take no writing. */
  | { readonly _tag: "Clean"; readonly to: FileState }
  | { readonly _tag: "Impossible"; readonly reason: string }
  | {
      readonly _tag: "Diverged";
      readonly checkpoint: FileState;
      /** The merged state, or why there is none. */
      readonly merged: FileState | string;
    };

export interface PathPlan extends PathInput {
  readonly verdict: Verdict;
  /** Only ever a folder or nothing, and so not listed among files. */
  readonly folder: boolean;
}

export const UNSURE = "may be hand-edited";
const DELETED_SINCE = "deleted since";

const mergeStates = (
  current: FileState,
  after: FileState,
  before: FileState,
  contents: Contents,
): FileState | string => {
  if (before._tag === "Absent") return "would be deleted";
  if (current._tag === "Absent") return DELETED_SINCE;
  if (current._tag !== "File" || after._tag !== "File" || before._tag !== "File") return "cannot be merged";
  const mode = current.mode === after.mode ? before.mode : current.mode;
  const withContent = ({ hash, size }: Pick<File, "hash" | "size">): File => ({ _tag: "File", hash, size, mode });
  if (current.hash === after.hash) return withContent(before);
  if (after.hash === before.hash || current.hash === before.hash) return withContent(current);
  const [ours, base, theirs] = [current, after, before].map(({ hash }) => contents.get(hash));
  if (!ours || !base || !theirs) return UNKNOWN_BECAUSE.lost;
  if ([ours, base, theirs].some(isBinary)) return "binary";
  const bytes = mergeBack(ours, base, theirs);
  if (!bytes) return "conflict";
  const hash = sha256(bytes);
  contents.add(hash, bytes);
  return withContent({ hash, size: bytes.length });
};

const followsOn = (earlier: RecordedChange | undefined, later: RecordedChange | undefined): boolean =>
  earlier !== undefined && later !== undefined && sameState(earlier.after, later.before);

/**
 * Walks from the newest change to the oldest, merging wherever the file is not what a change left.
 * `otherWork` is the latest change by a step that is not being reversed.
 */
const walkBack = (changes: ReadonlyArray<RecordedChange>, disk: Seen, otherWork: number, contents: Contents) => {
  let file = disk;
  let diverged = false;
  const become = (state: FileState) => (file = { state, stamp: "" });

  for (let index = changes.length - 1, change = changes[index]; change; change = changes[index]) {
    const stepsBack = holds(file, change.after);
    // What a restore replaced was let go on purpose, so a way past it is taken even if it could be stepped through.
    const seeksWayPast = !stepsBack || change.author._tag === "Restore";
    const putBack = seeksWayPast ? changes.findIndex((earlier, n) => n <= index && holds(file, earlier.before)) : -1;
    // An earlier state that another step wrote afresh is that step's work, and not something put back.
    if (putBack === 0 || (putBack > 0 && change.seq > otherWork)) {
      index = putBack - 1;
      continue;
    }
    // Changes that follow on from one another merge as one, so that a line changed and changed back is no conflict.
    let first = index;
    while (!stepsBack && followsOn(changes[first - 1], changes[first])) first--;
    const run = changes.slice(first, index + 1);
    if (run.some(({ unsure }) => unsure)) return { diverged: true, merged: UNSURE };
    const before = run[0]?.before ?? change.before;
    const next = stepsBack
      ? before
      : sameState(before, change.after)
        ? file.state
        : mergeStates(file.state, change.after, before, contents);
    if (typeof next === "string")
      return { diverged: true, merged: disk.state._tag === "Absent" ? DELETED_SINCE : next };
    diverged ||= !stepsBack;
    become(next);
    index = first - 1;
  }
  return { diverged, merged: file.state };
};

/** A folder never diverges: it is made if missing and removed if empty, and a mode set by hand stays. */
const folderVerdict = (current: FileState, checkpoint: FileState, last: FileState): Verdict => ({
  _tag: "Clean",
  to: checkpoint._tag === "Absent" || sameState(current, last) ? checkpoint : current,
});

const verdictOf = ({ path, disk, selected, foreign, all }: PathInput, folder: boolean, contents: Contents): Verdict => {
  const own = selected.filter((change) => !changesNothing(change) || change.before._tag === "Unknown");
  const everyone = [...own, ...foreign].sort((a, b) => a.seq - b.seq);
  const [oldest, newest] = [everyone[0], everyone.at(-1)];
  if (!oldest || !newest) return { _tag: "Clean", to: disk.state };
  const checkpoint = oldest.before;
  const impossible = (reason: string): Verdict => ({ _tag: "Impossible", reason });

  if (
    holds(disk, checkpoint) &&
    (everyone.length === 1 || foreign.length > 0 || checkpoint._tag === "Unknown" || isInGit(path))
  )
    return { _tag: "Clean", to: disk.state };
  if (checkpoint._tag === "Unknown") return impossible(UNKNOWN_BECAUSE[checkpoint.reason]);
  // What cannot be stored is never replaced.
  if (disk.state._tag === "Unknown") return impossible(UNKNOWN_BECAUSE[disk.state.reason]);
  if (isInGit(path)) return impossible("inside .git");
  if (folder) return folderVerdict(disk.state, checkpoint, newest.after);

  const isStored = (state: FileState) =>
    state._tag !== "File" || holds(disk, state) || contents.get(state.hash) !== undefined;
  if (!isStored(checkpoint)) return impossible(UNKNOWN_BECAUSE.lost);
  const chosen = new Set(selected);
  const otherWork = all.findLast((change) => change.inEffect && change.author._tag === "Step" && !chosen.has(change));
  const { diverged, merged } = walkBack(own, disk, otherWork?.seq ?? 0, contents);
  if (!diverged && foreign.length === 0)
    return { _tag: "Clean", to: holds(disk, checkpoint) ? disk.state : checkpoint };
  if (own.length === 0) return { _tag: "Diverged", checkpoint, merged: "not this chat's change" };
  const usable = typeof merged === "string" || (merged._tag !== "Unknown" && isStored(merged));
  return { _tag: "Diverged", checkpoint, merged: usable ? merged : UNKNOWN_BECAUSE.lost };
};

export const planPath = (input: PathInput, contents: Contents): PathPlan => {
  const { path, disk, selected, foreign } = input;
  const folder = [{ path, before: disk.state, after: disk.state }, ...selected, ...foreign].every(isFolderChange);
  return { ...input, folder, verdict: verdictOf(input, folder, contents) };
};
