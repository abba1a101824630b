// Gathers what the pure planner needs, and makes a plan of a selection. It writes nothing.
import * as Effect from "effect/Effect";
import { attempt, tolerate } from "../disk/attempt.js";
import { Disk } from "../disk/disk.js";
import { Host } from "../disk/host.js";
import { groupByPath } from "../model/change.js";
import { ChatUnavailable } from "../model/errors.js";
import { shortHash } from "../model/hash.js";
import { type Head, runningTurns } from "../model/head.js";
import type { History } from "../model/history.js";
import { ancestorsOf, byPath, childOf } from "../model/path.js";
import { Progress } from "../model/progress.js";
import { MB } from "../model/settings.js";
import { Config } from "../store/config.js";
import { Objects } from "../store/objects.js";
import { Project } from "../store/project.js";
import { excludedBy } from "../workspace/ignore.js";
import { spelledExactly } from "../workspace/spelling.js";
import { type Limits, Workspace } from "../workspace/workspace.js";
import { type Cautions, cautionsOf } from "./cautions.js";
import { type ChatMove, redoMove, rewindMove } from "./chat-move.js";
import { type ChatPort, ChatPorts, ONLY_AT_PROMPTS } from "./chat-port.js";
import { type Contents, type OnDisk, type PathPlan, planPath } from "./plan.js";
import type { Request, Selection } from "./select.js";

/** Contents read for the plan are held for the writing, up to this much. */
const HELD_BYTES = 128 * MB;

export interface Plan extends Cautions {
  readonly request: Request;
  readonly selection: Selection;
  readonly history: History;
  /** The journal's position when the plan was made. */
  readonly seq: number;
  /** The same for the same plan, whatever is decided about it. */
  readonly digest: string;
  /** The chat's turns that are still running. */
  readonly running: ReadonlyArray<number>;
  readonly nothing: string | undefined;
  readonly paths: ReadonlyArray<PathPlan>;
  readonly move: ChatMove | undefined;
  /** The agent's side moves the chat, and not the port. */
  readonly live: boolean;
  readonly port: ChatPort | undefined;
  readonly contents: Contents;
  readonly limits: Limits;
}

const make = Effect.gen(function* () {
  const [project, config, objects, workspace] = [yield* Project, yield* Config, yield* Objects, yield* Workspace];
  const portOf = yield* ChatPorts;
  const machine = yield* Effect.context<Disk | Host>();

  const makeContents = (): Contents => {
    const read = objects.reader();
    const held = new Map<string, Buffer>();
    let heldBytes = 0;
    return {
      add: (hash, bytes) => void held.set(hash, bytes),
      get: (hash) => {
        // A bad sector costs the files that were stored on it, and not the whole restore.
        const bytes = held.get(hash) ?? tolerate(["EIO"], () => read(hash));
        if (bytes && !held.has(hash) && (heldBytes += bytes.length) < HELD_BYTES) held.set(hash, bytes);
        return bytes;
      },
    };
  };

  const planPaths = Effect.fnUntraced(function* (
    history: History,
    selection: Selection,
    contents: Contents,
    limits: Limits,
  ) {
    const progress = yield* Progress;
    const [own, others] = [groupByPath(selection.changes), groupByPath(selection.foreign)];
    const all = groupByPath(history.changes.filter(({ path }) => own.has(path) || others.has(path)));
    const look = spelledExactly(workspace, all.keys()).looker(limits);
    const missing = new Map<string, boolean>();
    const isMissing = (folder: string): boolean => {
      if (!missing.has(folder)) missing.set(folder, look(folder).state._tag === "Absent");
      return missing.get(folder) === true;
    };

    const plan = (path: string, done: number): PathPlan => {
      if (done % 256 === 255) progress("Planning", done, all.size);
      const { state, stamp, blockedBy, bytes } = look(path);
      const names =
        state._tag === "Directory" ? tolerate("any", () => workspace.disk.list(workspace.absolute(path))) : undefined;
      const missingParents = state._tag === "Absent" ? ancestorsOf(path).filter(isMissing) : undefined;
      const wasMade = state._tag === "File" && own.get(path)?.[0]?.before._tag === "Absent";
      const disk: OnDisk = {
        state,
        stamp,
        blockedBy,
        bornAt: wasMade ? workspace.bornAt(path) : undefined,
        missingParents,
        children: names?.map((name) => childOf(path, name)),
      };
      const withDisk: Contents = {
        ...contents,
        get: (hash) => (state._tag === "File" && hash === state.hash ? bytes : contents.get(hash)),
      };
      const planned = planPath(
        { path, disk, selected: own.get(path) ?? [], foreign: others.get(path) ?? [], all: all.get(path) ?? [] },
        withDisk,
      );
      // A hand edit is in no object yet, and a preview shows it.
      if (planned.verdict._tag === "Diverged" && state._tag === "File" && bytes) contents.add(state.hash, bytes);
      return planned;
    };
    return yield* attempt(() => Array.from(all.keys(), plan).sort(byPath));
  });

  /** The move, or else a note that says why the chat stays. A chat that should move and cannot is a failure. */
  const planMove = Effect.fnUntraced(function* (
    head: Head,
    history: History,
    request: Request,
    selection: Selection,
    live: boolean,
  ) {
    const wanted = request.kind === "redo" || (request.kind === "rewind" && request.only !== "files");
    const move = !wanted
      ? undefined
      : request.kind === "redo"
        ? redoMove(head, history, selection)
        : rewindMove(project.root, history, selection);
    if (!move || live) return { move };
    const port = yield* portOf(selection.chat.agent);
    if (move._tag === "Back") {
      const inPlace = move.to.chat === selection.chat.id && move.to.tip !== selection.chat.tip;
      if (!inPlace || port?.followsAnchor) return { move, port };
      return port?.reopen
        ? { move: { ...move, reopens: true }, port }
        : { note: "The chat stays as it is: it was moved inside the agent, and only a redo there moves it back." };
    }
    if (!port) {
      const reason = "takeback has no way to move this agent's chat";
      if (request.kind === "rewind" && request.only === "chat") return yield* new ChatUnavailable({ reason });
      return { note: `Only the files go back: ${reason}.` };
    }
    if (move.cut.call !== undefined && !port.cutsAtSteps)
      return yield* new ChatUnavailable({ reason: ONLY_AT_PROMPTS });
    yield* Effect.provide(port.check(move.cut), machine);
    return { move, port };
  });

  const plan = Effect.fn("Planner.plan")(function* (
    head: Head,
    history: History,
    request: Request,
    selection: Selection,
    live: boolean,
  ) {
    const { settings } = yield* config.load(project);
    const limits = { maxBytes: settings.maxFileMB * MB, excluded: excludedBy(head.rules) };
    const contents = makeContents();
    const chatOnly = request.kind === "rewind" && request.only === "chat";
    const { move, port, note }: { move?: ChatMove | undefined; port?: ChatPort | undefined; note?: string } =
      yield* planMove(head, history, request, selection, live);
    const paths = chatOnly || selection.nothing ? [] : yield* planPaths(history, selection, contents, limits);
    const branch = yield* attempt(workspace.branch);
    const cautions = chatOnly
      ? { confirm: [], gaps: [], notes: [] }
      : cautionsOf({ head, history, request, selection, paths, branch, now: Date.now() });
    const idle = request.kind === "rewind" && paths.length === 0 && !move;
    const facts = paths.map(({ path, disk, selected, foreign }) => [
      path,
      disk.state,
      [...selected, ...foreign].map(({ seq }) => seq),
    ]);
    return {
      request,
      selection,
      history,
      paths,
      move,
      live,
      port,
      contents,
      limits,
      ...cautions,
      notes: note === undefined ? cautions.notes : [note, ...cautions.notes],
      seq: head.seq,
      digest: shortHash(
        JSON.stringify([request.kind, selection.target, selection.chat.id, move && selection.chat.tip, facts]),
      ),
      running: [...runningTurns(head, selection.chat)],
      nothing:
        selection.nothing ??
        (idle ? `Nothing to rewind: this chat has changed nothing since ${selection.target}.` : undefined),
    } satisfies Plan;
  });

  return { plan } as const;
});

export class Planner extends Effect.Service<Planner>()("takeback/Planner", { effect: make }) {
  static readonly build = Effect.map(make, (service) => new Planner(service));
}
