// Undo, rewind and redo are one operation with different selections. These are the selections. Pure.
import * as Either from "effect/Either";
import { comeToSomething, isFolderChange } from "../model/change.js";
import type { ChatState, Head } from "../model/head.js";
import {
  chainOf,
  type History,
  holdsChain,
  pastOf,
  type RecordedChange,
  type Restore,
  stepOf,
  type Turn,
} from "../model/history.js";
import { isWithin } from "../model/path.js";
import {
  andThen,
  type Checkpoint,
  findChat,
  findCheckpoint,
  isMarkName,
  type Lookup,
  type Point,
  refuse,
} from "../model/point.js";
import { labelOf, printable } from "../model/text.js";

/** What a rewind may be limited to. */
export const SCOPES = ["files", "chat"] as const;

export type Request = { readonly chat?: string | undefined } & (
  | {
      readonly kind: "undo";
      readonly target?: Point | undefined;
      /** Only these files, or what is in these folders. */
      readonly paths?: ReadonlyArray<string> | undefined;
    }
  | { readonly kind: "redo"; readonly restore?: string | undefined }
  | {
      readonly kind: "rewind";
      readonly point: Point;
      readonly only?: "files" | "chat" | undefined;
      readonly workspace?: boolean | undefined;
    }
);

export interface Selection {
  readonly chat: ChatState;
  readonly target: string;
  readonly label: string;
  /** Oldest first. */
  readonly changes: ReadonlyArray<RecordedChange>;
  /** For a whole-workspace rewind: everyone else's changes. */
  readonly foreign: ReadonlyArray<RecordedChange>;
  /** The turns being taken back, cut down to the steps that are. */
  readonly turns: ReadonlyArray<Turn>;
  /** Later turns that a bare undo passed over. */
  readonly passed: ReadonlyArray<Turn>;
  readonly undoes: ReadonlyArray<Restore>;
  readonly checkpoint?: Checkpoint;
  /** Set when nothing is selected: why, as a sentence. */
  readonly nothing?: string | undefined;
}

const empty = (chat: ChatState): Selection => ({
  chat,
  target: "",
  label: "",
  changes: [],
  foreign: [],
  turns: [],
  passed: [],
  undoes: [],
});

export const nothingSelected = (chat: ChatState, why: string): Selection => ({ ...empty(chat), nothing: why });

/** The turn, step, mark or restore that a request names. */
export const namedBy = (request: Request): Point | undefined =>
  request.kind === "undo" ? request.target : request.kind === "redo" ? request.restore : request.point;

export const labelOfTurn = ({ prompt }: Turn): string => labelOf(prompt) || "(no prompt)";

const withSteps = (turn: Turn, keep: (step: number) => boolean): Turn => ({
  ...turn,
  steps: turn.steps.filter(({ step }) => keep(step)),
  gaps: turn.gaps.filter(({ step }) => step === undefined || keep(step)),
});

const selectUndo = (head: Head, history: History, request: Extract<Request, { kind: "undo" }>): Lookup<Selection> => {
  const { paths, target } = request;
  const named = ({ path }: RecordedChange) => !paths || paths.some((wanted) => isWithin(path, wanted));
  // A folder goes with the files in it.
  const encloses = (change: RecordedChange) =>
    isFolderChange(change) && paths?.some((wanted) => isWithin(wanted, change.path));
  // Naming a turn also looks again at files that were once found already back: a stash may have been popped since.
  const counts = (change: RecordedChange) => change.inEffect || (change.foundBack && target !== undefined);
  const inEffect = (turn: Turn) =>
    turn.changes.filter((change) => counts(change) && (named(change) || encloses(change)));
  const comesToSomething = (changes: ReadonlyArray<RecordedChange>) => comeToSomething(changes.filter(named));
  const what = paths ? " in those paths" : "";

  if (target === undefined)
    return andThen(findChat(head, history, request.chat), (chat): Lookup<Selection> => {
      const chain = chainOf(history, chat.tip);
      const index = chain.findIndex((turn) => comesToSomething(inEffect(turn).filter(({ left }) => !left)));
      const turn = chain[index];
      if (!turn) {
        const other = head.chats.findLast(({ id, changedAt }) => id !== chat.id && changedAt !== undefined);
        const hint = other && request.chat === undefined ? " Other chats have changed files: see log --all." : "";
        const nothing = `Nothing to undo${what}: no turn of this chat has changes left to take back.${hint}`;
        return history.whole || holdsChain(history, chat.tip)
          ? Either.right({ ...empty(chat), passed: chain, nothing })
          : undefined;
      }
      const changes = inEffect(turn).filter((change) => !change.left || isFolderChange(change));
      return Either.right({
        ...empty(chat),
        target: `${turn.turn}`,
        label: labelOfTurn(turn),
        changes,
        turns: [turn],
        passed: chain.slice(0, index),
      });
    });

  const notATurn = refuse(
    `undo takes a turn or a step, and "${printable(String(target))}" is neither`,
    "Put paths after --, and use rewind for a mark",
  );
  if (isMarkName(String(target))) return notATurn;
  return andThen(findCheckpoint(head, history, target), ({ name, turn, step }) => {
    if (!turn) return notATurn;
    const isChosen = (number: number) => !step || number === step.step;
    const changes = inEffect(turn).filter(({ author }) => author._tag === "Step" && isChosen(author.step));
    const why = turn.changes.some((change) => named(change) && !change.inEffect)
      ? "is already undone"
      : "has no recorded change";
    const nothing = comesToSomething(changes)
      ? undefined
      : `Nothing to undo${what}: ${step ? "step" : "turn"} ${name} ${why}.`;
    return andThen(findChat(head, history, request.chat, turn), (chat) =>
      Either.right({
        ...empty(chat),
        target: name,
        label: labelOfTurn(turn),
        changes,
        turns: [withSteps(turn, isChosen)],
        nothing,
      }),
    );
  });
};

const selectRedo = (head: Head, history: History, request: Extract<Request, { kind: "redo" }>): Lookup<Selection> => {
  const chosen = (chat: ChatState, restore: Restore): Lookup<Selection> =>
    Either.right({
      ...empty(chat),
      target: restore.id,
      label: restore.label,
      changes: restore.changes.filter(({ inEffect }) => inEffect || restore.inEffect),
      undoes: [restore],
    });

  if (request.restore !== undefined) {
    const restore = history.restores.find(({ id }) => id === request.restore);
    if (!restore) {
      const number = Number(/^r(\d+)$/.exec(request.restore)?.[1]);
      const problem =
        head.expired && number >= 1 && number <= head.restores
          ? `Restore ${request.restore} has expired`
          : `There is no restore "${printable(request.restore)}"`;
      return history.whole ? refuse(problem, "Run takeback log to see the restores") : undefined;
    }
    const movedTo = history.moves.find(({ id }) => id === restore.id)?.to.chat;
    return andThen(findChat(head, history, request.chat ?? movedTo ?? restore.chat), (chat) =>
      restore.inEffect || restore.changes.some(({ inEffect }) => inEffect)
        ? chosen(chat, restore)
        : Either.right(nothingSelected(chat, `Nothing to redo: ${restore.id} has already been reversed.`)),
    );
  }

  return andThen(findChat(head, history, request.chat), (chat) => {
    const isPast = pastOf(history, chat);
    const restore = history.restores.findLast(
      (found) => found.inEffect && found.kind !== "redo" && isPast(found.chat, found.seq),
    );
    const edit = history.changes.findLast(({ author, seq }) => author._tag === "Step" && isPast(author.chat, seq));
    if (restore && restore.seq > (edit?.seq ?? 0)) return chosen(chat, restore);
    if (!restore && !edit && !history.whole) return undefined;
    const others = history.restores.findLast((found) => found.inEffect && found.kind !== "redo");
    const nothing = restore
      ? `Nothing to redo: the agent has changed files since ${restore.id}. To reverse it all the same, name it: redo ${restore.id}.`
      : others && request.chat === undefined
        ? `Nothing to redo in the chat that was active last. To reverse another chat's ${others.kind}, name it: redo ${others.id}.`
        : "Nothing to redo.";
    return Either.right(nothingSelected(chat, nothing));
  });
};

const selectRewind = (head: Head, history: History, request: Extract<Request, { kind: "rewind" }>): Lookup<Selection> =>
  andThen(findCheckpoint(head, history, request.point), (checkpoint) =>
    andThen(findChat(head, history, request.chat, checkpoint.turn), (chat) => {
      const { name, seq, turn } = checkpoint;
      if (request.workspace && !(head.workspaceSince !== undefined && head.workspaceSince < seq))
        return refuse(
          `The whole workspace was not captured from ${printable(name)} on`,
          "Leave out --workspace, or run takeback config set capture workspace for later prompts",
        );
      const isPast = pastOf(history, chat);
      // A step counts from its start: one that was already running at the checkpoint belongs to what came before.
      const isOwn = ({ author, ...change }: RecordedChange): boolean => {
        const began = author._tag === "Step" ? (stepOf(history, author)?.seq ?? 0) : change.seq;
        if (author._tag === "Outside" || began < seq) return false;
        return isPast(author.chat, author._tag === "Step" ? (history.turns.get(author.turn)?.seq ?? began) : began);
      };
      const since = history.changes.filter((change) => change.seq > seq);
      // A turn that was under way at the checkpoint may have begun further back than has been read.
      if (!history.whole && since.some(({ author }) => author._tag === "Step" && !history.turns.has(author.turn)))
        return undefined;
      const turns = [...history.turns.values()]
        .filter(
          (found) => isPast(found.chat, found.seq) && (found.seq >= seq || found.steps.some((step) => step.seq >= seq)),
        )
        .map((found) => withSteps(found, (step) => (stepOf(history, { turn: found.turn, step })?.seq ?? seq) >= seq));
      return Either.right({
        ...empty(chat),
        target: name,
        label: turn ? labelOfTurn(turn) : "",
        checkpoint,
        turns,
        changes: since.filter(isOwn),
        foreign: request.workspace ? since.filter((change) => !isOwn(change)) : [],
        undoes: history.restores.filter((restore) => restore.seq > seq && isPast(restore.chat, restore.seq)),
      });
    }),
  );

export const select = (head: Head, history: History, request: Request): Lookup<Selection> => {
  switch (request.kind) {
    case "undo":
      return selectUndo(head, history, request);
    case "redo":
      return selectRedo(head, history, request);
    case "rewind":
      return selectRewind(head, history, request);
  }
};
