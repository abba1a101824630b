// Runs scans against the stored index, and keeps that index in step with the journal.
//
// The scan itself runs outside the project's lock. What others record meanwhile is laid over the index
// under the lock, and those few paths are looked at again.
import * as Effect from "effect/Effect";
import { attempt } from "../disk/attempt.js";
import type { Change } from "../model/change.js";
import type { StoreError } from "../model/errors.js";
import type { Head, OpenStep } from "../model/head.js";
import { parentOf } from "../model/path.js";
import { Progress } from "../model/progress.js";
import type { Entry } from "../model/record.js";
import { changesOf } from "../model/retention.js";
import { MB, type Settings } from "../model/settings.js";
import { type Index, IndexFile } from "../store/index-file.js";
import { Journal } from "../store/journal.js";
import { Objects } from "../store/objects.js";
import { scan, type ScanResult } from "../workspace/scan.js";
import { type Limits, Workspace } from "../workspace/workspace.js";

export interface Survey extends ScanResult {
  /** The whole project was looked at, and not just some paths. */
  readonly whole: boolean;
  /** The open shell steps that the index has a baseline for. */
  readonly covered: ReadonlyArray<OpenStep>;
  /** The index has followed every change since the workspace began to be tracked. */
  readonly tracking: boolean;
}

export interface ScanInProgress {
  /** Under the project's lock: the differences as they stand now. */
  readonly conclude: Effect.Effect<Survey, StoreError>;
  /** Under the same lock, once the journal has been told. A step counts as covered only when this has succeeded. */
  readonly commit: (head: Head) => Effect.Effect<void, StoreError>;
}

export interface ScanOptions extends Limits {
  readonly settings: Settings;
  readonly only: ReadonlySet<string> | undefined;
}

const changesIn = (entries: ReadonlyArray<Entry>): Array<Change> => entries.flatMap(changesOf);

const layOver = (index: Index, changes: ReadonlyArray<Change>): void => {
  for (const { path, after } of changes) {
    const parent = parentOf(path);
    if (after._tag === "Absent") index.set(path, undefined);
    else if (path === "." || (parent !== undefined && index.get(parent)?.state._tag === "Directory"))
      index.set(path, { state: after, stamp: "" });
  }
};

export class Scanner extends Effect.Service<Scanner>()("takeback/Scanner", {
  effect: Effect.gen(function* () {
    const [journal, objects, indexFile, workspace] = [
      yield* Journal,
      yield* Objects,
      yield* IndexFile,
      yield* Workspace,
    ];

    /** The caller holds the scan lock until it has committed. */
    const begin = Effect.fn("Scanner.begin")(function* ({ settings, only, maxBytes, excluded }: ScanOptions) {
      const progress = yield* Progress;
      const head = yield* journal.head;
      const index = yield* attempt(indexFile.open);
      const found = index.committed();
      // An index ahead of the journal belongs to a history that has been lost.
      const { position, scannedAt } =
        found && found.position <= head.seq ? found : { position: head.seq, scannedAt: -1 };
      const covered = head.steps.filter((step) => step.scanned && step.seq <= scannedAt);
      const tracking = head.workspaceSince !== undefined && head.workspaceSince <= scannedAt;
      const report = covered.length > 0 || tracking;

      const run = (paths: Iterable<string> | undefined) =>
        attempt(() =>
          objects.batch((keep) =>
            scan(workspace, index, {
              only: paths,
              rescope: covered.length === 0,
              budgetBytes: settings.maxStoreMB * MB,
              timeoutMs: settings.scanTimeoutSeconds * 1000,
              report,
              maxBytes,
              excluded,
              keep,
              progress,
            }),
          ),
        );

      // With no step open, what changed since the last scan is nobody's, so the journal need not be read.
      if (report) layOver(index, changesIn((yield* journal.since(position)).filter(({ seq }) => seq <= head.seq)));
      const result = yield* run(only);
      const whole = only === undefined && result.walked;

      const conclude = Effect.gen(function* () {
        const late = changesIn(yield* journal.since(head.seq));
        const paths = new Set(late.map(({ path }) => path));
        layOver(index, late);
        const again = paths.size > 0 ? (yield* run(paths)).differences : [];
        const differences = [...result.differences.filter(({ path }) => !paths.has(path)), ...again];
        return { ...result, differences, whole, covered, tracking };
      });

      const commit = ({ seq }: Head) =>
        attempt(() => index.commit({ position: seq, scannedAt: whole ? seq : scannedAt }));
      return { conclude, commit } satisfies ScanInProgress;
    });

    return { begin, locked: indexFile.locked } as const;
  }),
}) {}
