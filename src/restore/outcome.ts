// A plan or a finished restore as plain data: what `--json` prints, the library returns and the page shows. Pure.
import { isFolderChange } from "../model/change.js";
import { wholePrompt } from "../model/history.js";
import type { RestoreKind } from "../model/record.js";
import { listed, printable } from "../model/text.js";
import { lockfileNote, shellStepsOf } from "./cautions.js";
import type { Cut } from "./chat-port.js";
import { type Action, keepsLinks, otherAuthors, writes } from "./decide.js";
import type { Intent } from "./intent.js";
import { NOT_EMPTY } from "./news.js";
import type { Plan } from "./planner.js";

export type Status = "applied" | "preview" | "needs-confirmation" | "needs-decision" | "stale" | "busy" | "nothing";

export interface FileOutcome {
  readonly path: string;
  /** For a diverged file with no decision yet, what `merge` would do. */
  readonly action: "restore" | "delete" | "merge" | "skip";
  readonly diverged: boolean;
  /** Why it is skipped. */
  readonly reason?: string | undefined;
  /** For a diverged file: whether `merge` would succeed, and who else wrote it. */
  readonly mergeable?: boolean | undefined;
  readonly by?: string | undefined;
  /** The change was found by a scan around a shell step, and not named by an edit tool. */
  readonly inferred?: boolean | undefined;
}

/** A move of the chat that the agent's side is to perform. */
export interface LiveMove {
  readonly id: string;
  readonly chat: string;
  readonly cut?: Pick<Cut, "at" | "call" | "later"> | undefined;
  readonly back?: { readonly chat: string; readonly left?: string | undefined } | undefined;
}

export interface Outcome {
  readonly applied: boolean;
  readonly status: Status;
  readonly kind: RestoreKind;
  /** The turn, step, mark or restore, and its label. */
  readonly target: string;
  readonly label: string;
  /** The restore's id, once applied. */
  readonly restore?: string | undefined;
  readonly plan: string;
  readonly files: ReadonlyArray<FileOutcome>;
  /** How many folders are made, removed or given another mode. */
  readonly folders: number;
  /** Why it needs confirming, beyond being a rewind. */
  readonly confirm: ReadonlyArray<string>;
  /** What should have gone back and cannot, other than single files. */
  readonly gaps: ReadonlyArray<string>;
  readonly notes: ReadonlyArray<string>;
  /** Whether the chat moves, and how many prompts leave it. */
  readonly movesChat: boolean;
  readonly prompts: number;
  /** The text of the prompt that was rewound, to offer back. */
  readonly prompt?: string | undefined;
  /** The chat to continue, once it has moved. */
  readonly chat?: { readonly id?: string | undefined; readonly resume?: string | undefined } | undefined;
  readonly move?: LiveMove | undefined;
}

export const liveMoveOf = (
  { live, move, selection }: Pick<Plan, "live" | "move" | "selection">,
  id: string,
): LiveMove | undefined => {
  if (!live || !move) return undefined;
  const chat = selection.chat.id;
  if (move._tag === "Back") return { id, chat, back: { chat: move.to.chat, left: move.to.anchor } };
  const { at, call, later } = move.cut;
  return { id, chat, cut: { at, call, later } };
};

const isFolder = ({ plan, path, from, to }: Action): boolean =>
  plan?.folder ?? isFolderChange({ path, before: from, after: to });

const fileOutcome = (plan: Plan, action: Action): FileOutcome | [] => {
  const { path, skip, merged, to } = action;
  const verdict = action.plan?.verdict;
  if (!action.plan || isFolder(action) || !(skip || writes(action) || verdict?._tag === "Diverged")) return [];
  return {
    path,
    action: skip ? "skip" : merged ? "merge" : to._tag === "Absent" || to._tag === "Directory" ? "delete" : "restore",
    diverged: verdict?._tag === "Diverged",
    reason: skip?.reason,
    ...(verdict?._tag === "Diverged" && {
      mergeable: typeof verdict.merged !== "string",
      by: otherAuthors(action.plan).join(", "),
    }),
    inferred: shellStepsOf(plan.history, action.plan).length > 0 || undefined,
  };
};

/** The actions as they turned out. */
export const asDone = (actions: ReadonlyArray<Action>, done: Intent): Array<Action> => {
  const reasons = new Map(done.left.map(({ path, reason }) => [path, reason]));
  return actions.map((action) => {
    const reason = action.skip ? undefined : reasons.get(action.path);
    return reason === undefined
      ? action
      : { ...action, skip: { reason, quiet: reason === NOT_EMPTY && isFolder(action) } };
  });
};

export const outcomeOf = (plan: Plan, actions: ReadonlyArray<Action>, status: Status, restore?: string): Outcome => {
  const { request, selection, move } = plan;
  const folders = actions.filter(isFolder);
  const lost = folders.flatMap(({ path, skip }) =>
    skip && !skip.quiet ? `${printable(path)} (${printable(skip.reason)})` : [],
  );
  const stay = folders.filter(({ skip }) => skip?.reason === NOT_EMPTY).map(({ path }) => printable(path));
  const linked = actions.filter((action) => writes(action) && keepsLinks(action)).map(({ path }) => printable(path));
  const partly = request.kind === "undo" && request.paths !== undefined;
  return {
    applied: status === "applied",
    status,
    kind: request.kind,
    target: selection.target,
    label: selection.label,
    restore,
    plan: plan.digest,
    files: actions.flatMap((action) => fileOutcome(plan, action)),
    folders: folders.filter(writes).length,
    confirm: plan.confirm,
    gaps: [...plan.gaps, ...(lost.length > 0 ? [`Folders that cannot be put back: ${listed(lost)}.`] : [])],
    notes: [
      ...(plan.nothing !== undefined && status !== "busy" ? [plan.nothing] : []),
      ...plan.notes,
      ...(stay.length > 0 && !partly ? [`Folders that stay because they hold other files: ${listed(stay)}.`] : []),
      ...(linked.length > 0 ? [`Hard-linked, so their other names change too: ${listed(linked)}.`] : []),
      ...lockfileNote(actions.filter(writes).map(({ path }) => path)),
    ],
    movesChat: move !== undefined,
    prompts: move?._tag === "Cut" ? move.prompts : (move?.leaving.length ?? 0),
    prompt: move?._tag === "Cut" && move.cut.call === undefined ? wholePrompt(move.turn, plan.contents.get) : undefined,
    move: liveMoveOf(plan, restore ?? ""),
  };
};
