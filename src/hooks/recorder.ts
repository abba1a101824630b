// Events in, changes out. For each event: look at the disk without the lock, then take the lock, decide against
// the head as it is by then, and append one line. Nothing depends on a later event arriving.
import * as Path from "node:path";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { attempt } from "../disk/attempt.js";
import { identify, liveness } from "../disk/process.js";
import { netFileChanges } from "../model/change.js";
import { explain } from "../model/errors.js";
import type { AgentEvent, Reply } from "../model/event.js";
import { chatOf, type Head, preview, runningTurns } from "../model/head.js";
import { isOutside } from "../model/path.js";
import type { JournalRecord } from "../model/record.js";
import { MB, type Settings } from "../model/settings.js";
import { Config } from "../store/config.js";
import { Journal } from "../store/journal.js";
import { Missed } from "../store/missed.js";
import { Objects } from "../store/objects.js";
import { Project } from "../store/project.js";
import { Projects } from "../store/projects.js";
import { type Warning, Warnings } from "../store/warnings.js";
import { excludedBy } from "../workspace/ignore.js";
import { Workspace } from "../workspace/workspace.js";
import { type Agenda, agendaOf, type CommandEvent, type Occasion } from "./agenda.js";
import { attribute, type Observation } from "./authors.js";
import { makeCapture, splitAtFound } from "./capture.js";
import { gapAtStart, gapsInOpenSteps, noteUnscanned, trackWorkspace, warningsFor } from "./coverage.js";
import { acknowledge, isLinedUp, relink, showsLineage } from "./lineage.js";
import { type ScanInProgress, Scanner, type Survey } from "./scanner.js";
import { endSteps, startStep, waitForPermission } from "./steps.js";
import { beginsTurn, enterTurn, INLINE_PROMPT, isRepeat, leaveTurns } from "./turns.js";

/** How long an agent is kept waiting for the project's lock, before the step runs unrecorded. */
const LOCK_WAIT_MS = 10_000;
const LEAST_SCAN_WAIT_MS = 2000;

/** One event, with all that is worked out about it before the lock is taken. */
interface Job {
  readonly agent: string;
  readonly event: Occasion;
  readonly sentAt: number;
  readonly settings: Settings;
  /** The real paths that its edit step names. */
  readonly paths: ReadonlySet<string>;
  readonly startsShell: boolean;
  readonly broad: boolean;
  /** The event is a checkpoint at which the whole workspace is to be captured. */
  readonly wantsWorkspace: boolean;
  readonly rules: string;
  readonly whole: string | undefined;
  readonly capture: ReturnType<typeof makeCapture>;
}

const isCheckpoint = ({ _tag }: Occasion): boolean => _tag === "Prompt" || _tag === "BeforeTool" || _tag === "Command";

const deadChats = (head: Head): Set<string> =>
  new Set(
    head.chats
      .filter((chat) => chat.process && runningTurns(head, chat).size > 0 && liveness(chat.process) === "dead")
      .map(({ id }) => id),
  );

/** The watched paths to look at. A scan would find a formatter's work, so it brings in every step that may have some. */
const pathsToCompare = (head: Head, agenda: Agenda, job: Job, scanning: boolean): Set<string> => {
  const steps = [
    ...agenda.closing.map(({ step }) => step),
    ...(scanning ? head.steps.filter(({ settling }) => settling) : [...agenda.settled, ...agenda.batch]),
    ...(job.event._tag === "Command" || job.event._tag === "Waiting"
      ? head.steps.filter(({ settling }) => settling)
      : []),
  ];
  return new Set([...steps.flatMap(({ watch }) => watch.map(({ path }) => path)), ...job.paths]);
};

/** Everything, some paths, or `undefined` for no scan. */
const extentOfScan = (head: Head, agenda: Agenda, job: Job): "everything" | ReadonlySet<string> | undefined => {
  if (job.broad) return undefined;
  const shellIsOpen = head.steps.some(({ scanned }) => scanned);
  if (job.wantsWorkspace || (job.startsShell && job.settings.capture !== "edits")) return "everything";
  if (agenda.closing.some(({ step }) => step.scanned) || (shellIsOpen && job.event._tag === "Command"))
    return "everything";
  // The open shell step may already have changed the file, and that must be recorded first.
  return shellIsOpen && job.paths.size > 0 ? job.paths : undefined;
};

export class Recorder extends Effect.Service<Recorder>()("takeback/Recorder", {
  effect: Effect.gen(function* () {
    const [project, projects, config, warnings] = [yield* Project, yield* Projects, yield* Config, yield* Warnings];
    const [journal, objects, missed] = [yield* Journal, yield* Objects, yield* Missed];
    const [workspace, scanner] = [yield* Workspace, yield* Scanner];
    const broad = yield* projects.isBroad(project.root);

    const prepare = (head: Head, agent: string, event: Occasion, sentAt: number, settings: Settings): Job => {
      const named = event._tag === "BeforeTool" ? event.paths?.map((path) => Path.resolve(event.cwd, path)) : undefined;
      const paths = new Set(named?.flatMap(workspace.targetsOf));
      // New rules start with a turn, so that an agent cannot switch off its own undo.
      const rules = beginsTurn(head, event) ? workspace.rules() : head.rules;
      const limits = { maxBytes: settings.maxFileMB * MB, excluded: excludedBy(rules) };
      return {
        agent,
        event,
        sentAt,
        settings,
        paths,
        broad,
        rules,
        // A tool that names a folder may touch anything in it.
        startsShell: event._tag === "BeforeTool" && (named === undefined || [...paths].some(workspace.isFolder)),
        wantsWorkspace: settings.capture === "workspace" && isCheckpoint(event),
        whole: event._tag === "Prompt" && event.prompt.length > INLINE_PROMPT ? objects.put(event.prompt) : undefined,
        capture: makeCapture(workspace, objects, limits),
      };
    };

    const agendaFor = (head: Head, { event, paths }: Job, dead = deadChats(head)): Agenda =>
      agendaOf(head, event, { now: Date.now(), dead, paths });

    /** The records of what has changed on disk, each with its author. */
    const changes = (head: Head, agenda: Agenda, job: Job, survey: Survey | undefined): Array<JournalRecord> => {
      const { event, sentAt } = job;
      const watched = new Set(head.steps.flatMap(({ watch }) => watch.map(({ path }) => path)));
      const records: Array<JournalRecord> = [];
      const waiter = agenda.closing.find(({ step, how }) => how === "own" && step.waited)?.step;
      const compared = job.capture
        .compare(head, pathsToCompare(head, agenda, job, survey !== undefined))
        .map((seen) => {
          if (
            event._tag !== "AfterTool" ||
            event.found === undefined ||
            !waiter?.watch.some(({ path }) => path === seen.path)
          )
            return seen;
          const { outside, observation } = splitAtFound(objects, waiter, event.found, seen);
          if (outside) records.push(outside);
          return observation;
        });
      const scanned = (survey?.differences ?? [])
        .filter(({ path }) => !watched.has(path))
        .map((seen): Observation => (head.pending ? { ...seen, unsure: true } : seen));
      const covered = head.steps.filter(({ seq }) => survey?.covered.some((step) => step.seq === seq));
      return [...records, ...attribute([...compared, ...scanned], { head, agenda, sentAt, covered })];
    };

    /** The records of what the event begins. */
    const beginnings = (head: Head, job: Job, survey: Survey | undefined): Array<JournalRecord> => {
      const { event, agent, whole, startsShell } = job;
      if (event._tag === "Command") return event.mark === undefined ? [] : [{ _tag: "Mark", name: event.mark }];
      if (event._tag === "Waiting") return waitForPermission(head, event);
      if (event._tag === "Moved") return acknowledge(head, event);
      if (event._tag === "SubagentStart" ? chatOf(head, event.chat)?.turn === undefined : !isCheckpoint(event))
        return [];
      const process = event.pid === undefined ? undefined : identify(event.pid);
      const { turn, records } = enterTurn(head, event, { agent, process, whole, branch: workspace.branch });
      if (job.rules !== head.rules && beginsTurn(head, event)) records.unshift({ _tag: "Rules", text: job.rules });
      if (event._tag !== "BeforeTool") return records;
      const watch = job.capture.watch(job.paths);
      if (!startsShell) return [...records, ...startStep(head, event, { turn, kind: "edit", watch }, undefined)];
      const cwd = workspace.relative(workspace.disk.resolve(Path.resolve(event.cwd)));
      const facts = {
        scanned: survey?.whole || undefined,
        ranIn: isOutside(cwd) ? cwd : undefined,
        gitHead: workspace.gitHead(),
      };
      return [
        ...records,
        ...startStep(head, event, { turn, kind: "shell", watch, ...facts }, gapAtStart(job.settings, broad, survey)),
      ];
    };

    const commit = Effect.fnUntraced(function* (job: Job, scan: ScanInProgress | undefined) {
      const head = yield* journal.head;
      if (isRepeat(head, job.event)) return { records: [], warnings: [] };
      const survey = scan && (yield* scan.conclude);
      const notes = yield* missed.collect;
      const records = yield* attempt(() => {
        const { event, settings } = job;
        const dead = deadChats(head);
        const agenda = agendaFor(head, job, dead);
        const followsWorkspace =
          isCheckpoint(event) || (head.workspaceSince !== undefined && survey?.tracking === false);
        return [
          ...notes.steps.flatMap(({ chat, detail }): JournalRecord | [] => {
            const turn = chatOf(head, chat)?.turn;
            return turn === undefined ? [] : { _tag: "Gap", turn, reason: "hook-failed", detail };
          }),
          ...changes(head, agenda, job, survey),
          ...gapsInOpenSteps(head, agenda, survey),
          ...endSteps(head, event, agenda, workspace.gitHead),
          ...leaveTurns(head, event, dead, workspace.branch),
          ...noteUnscanned(head, survey),
          ...(followsWorkspace ? trackWorkspace(head, settings.capture === "workspace", survey) : []),
        ];
      });
      records.push(...(yield* attempt(() => beginnings(preview(head, records), job, survey))));
      const next = yield* journal.append(records);
      yield* notes.forget;
      if (scan) yield* scan.commit(next);
      return { records, warnings: warningsFor(head, records, survey) };
    }, journal.locked(LOCK_WAIT_MS));

    const observe = Effect.fnUntraced(function* (head: Head, job: Job) {
      const agenda = agendaFor(head, job);
      const extent = extentOfScan(head, agenda, job);
      yield* attempt(() => job.capture.take(pathsToCompare(head, agenda, job, extent !== undefined)));
      if (extent === undefined) return yield* commit(job, undefined);

      const { settings } = job;
      const only = extent === "everything" ? undefined : extent;
      const limits = { maxBytes: settings.maxFileMB * MB, excluded: excludedBy(job.rules) };
      // A step that is ending has more to lose by not waiting than one that has not begun.
      const waitMs = Math.max(
        settings.scanTimeoutSeconds * 1000,
        agenda.closing.length > 0 ? LOCK_WAIT_MS : LEAST_SCAN_WAIT_MS,
      );
      const scanned = yield* Effect.flatMap(scanner.begin({ settings, only, ...limits }), (scan) =>
        commit(job, scan),
      ).pipe(
        Effect.either,
        scanner.locked(waitMs),
        Effect.asSome,
        Effect.catchTag("LockTimeout", () => Effect.succeedNone),
      );
      return yield* Option.getOrElse(scanned, () => commit(job, undefined));
    });

    const lineUp = Effect.fnUntraced(function* (agent: string, event: Extract<AgentEvent, { _tag: "Lineage" }>) {
      const history = yield* journal.history((read) => showsLineage(read, agent, event));
      yield* journal.locked(LOCK_WAIT_MS)(
        Effect.flatMap(journal.head, (head) => journal.append(relink(head, history, agent, event))),
      );
    });

    const summarise = Effect.fnUntraced(function* (chat: string, turn: number) {
      if (!chatOf(yield* journal.head, chat)?.recent.some((recent) => recent.turn === turn && recent.changed))
        return undefined;
      const history = yield* journal.history(({ turns }) => turns.has(turn));
      const files = netFileChanges(history.turns.get(turn)?.changes ?? []).length;
      return files > 0 ? { turn, files } : undefined;
    });

    const record = Effect.fn("Recorder.record")(function* (agent: string, event: AgentEvent, sentAt: number) {
      const { settings, problems } = yield* config.load(project);
      const head = yield* journal.head;
      if (isRepeat(head, event)) return {};
      if (event._tag === "Lineage") return isLinedUp(head, event) ? {} : yield* Effect.as(lineUp(agent, event), {});

      const done = yield* observe(head, yield* attempt(() => prepare(head, agent, event, sentAt, settings)));
      if (event._tag === "Moved" && event.to !== undefined) yield* projects.bind(agent, event.to, project);
      const unusable = problems.map((problem): Warning => ({ cause: explain(problem), text: explain(problem) }));
      const prompt = done.records.find((found) => found._tag === "Prompt");
      const end = done.records.find((found) => found._tag === "TurnEnded" && found.chat === event.chat);
      const announces =
        settings.announce && event._tag === "TurnEnd" && event.how !== "exited" && end?._tag === "TurnEnded";
      return {
        turn: prompt?.turn,
        context: prompt?.told,
        warning: yield* warnings.once(event.chat, [...unusable, ...done.warnings]),
        ended: announces ? yield* summarise(event.chat, end.turn) : undefined,
      };
    });

    const settle = Effect.fn("Recorder.settle")(function* (command: Omit<CommandEvent, "_tag">) {
      const { settings } = yield* config.load(project);
      const head = yield* journal.head;
      yield* observe(
        head,
        yield* attempt(() => prepare(head, "", { _tag: "Command", ...command }, Date.now(), settings)),
      );
    });

    return {
      /** Durable on return. `sentAt` is when the agent sent the event, if that was noticeably earlier. */
      record: (agent: string, event: AgentEvent, sentAt = Date.now()) =>
        record(agent, event, sentAt).pipe(
          Effect.map((reply): Reply => reply),
          // The step will run all the same, so its turn must say that it is not covered.
          Effect.tapError(() =>
            event._tag === "BeforeTool"
              ? Effect.ignore(missed.note({ chat: event.chat, detail: [event.tool, ...(event.paths ?? [])].join(" ") }))
              : Effect.void,
          ),
        ),

      /** Brings the journal up to date with the disk, before a command relies on it. */
      settle,

      /** The same, but only if an agent has died at work: for commands that only read. */
      closeDead: Effect.flatMap(journal.head, (head) => (deadChats(head).size > 0 ? settle({}) : Effect.void)),
    } as const;
  }),
}) {}
