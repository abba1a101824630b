// A plan or a restore in words. The same words serve the terminal, the chat and the library.
import { count, listed, printable, shellWord } from "../model/text.js";
import { COMMITS_STAY } from "../restore/cautions.js";
import type { FileOutcome, Outcome } from "../restore/outcome.js";
import { byUrgency, isFailure } from "./outcome-facts.js";
import { plain, type Style } from "./style.js";

const FILES_SHOWN = 40;

export interface Wording {
  /** What the user types before a command: `takeback`, or its form inside an agent. */
  readonly command?: string | undefined;
  /** The words that asked for this restore, to which a confirmation or a decision can be added. */
  readonly again?: ((...flags: ReadonlyArray<string>) => ReadonlyArray<string>) | undefined;
  /** The user is in a chat that is still running. */
  readonly inside?: boolean | undefined;
  readonly style?: Style | undefined;
}

const subjectOf = ({ kind, target, label }: Outcome): string => {
  const what = printable(target) + (label === "" ? "" : ` "${label}"`);
  return kind !== "rewind" ? what : `to ${/^[\d.]+$/.test(target) ? "before " : ""}${what}`;
};

const tally = ({ files, folders, gaps, movesChat, prompts, kind }: Outcome, done: boolean): string => {
  const verbs = done
    ? { restore: "restored", merge: "merged", delete: "deleted" }
    : { restore: "restores", merge: "merges", delete: "deletes" };
  const counts = Object.entries(verbs)
    .map(([action, verb]) => ({ verb, n: files.filter((file) => file.action === action).length }))
    .filter(({ n }) => n > 0)
    .map(({ verb, n }, index) => `${verb} ${index === 0 ? count(n, "file") : n}`);
  const already =
    files.length + gaps.length === 0 && !movesChat && kind !== "redo"
      ? "the files are already back"
      : done
        ? "no file changed"
        : "no file changes";
  const ofFiles = counts.join(", ") || (folders > 0 ? `${verbs.restore} ${count(folders, "folder")}` : already);
  const leave = done ? "left" : prompts === 1 ? "leaves" : "leave";
  const ofChat =
    prompts === 0 ? `the chat ${done ? "went" : "goes"} back` : `${count(prompts, "prompt")} ${leave} the chat`;
  return movesChat ? `${ofFiles} · ${ofChat}` : ofFiles;
};

/** One line for a file of a plan: `+` restored, `-` deleted, `~` diverged, `!` skipped. */
export const fileLine = (
  { path, action, diverged, reason, by, inferred }: FileOutcome,
  style: Style = plain,
): string => {
  const name = printable(path);
  const why = printable(reason ?? "");
  if (diverged) {
    const fate = {
      merge: `${by}; merges cleanly`,
      skip: `${why}; kept as it is`,
      restore: `${by}; overwritten`,
      delete: `${by}; deleted`,
    };
    return `${style.yellow(`~ ${name}`)}  ${style.dim(fate[action])}`;
  }
  if (action === "skip") return `${style.yellow(`! ${name}`)}  ${style.dim(`skipped: ${why}`)}`;
  return (
    (action === "delete" ? style.red(`- ${name}`) : style.green(`+ ${name}`)) +
    (inferred ? `  ${style.dim("from a shell step")}` : "")
  );
};

/** The plan itself, without what to do about it. */
export const describePlan = (outcome: Outcome, style: Style = plain): string => {
  const { kind, files, confirm, gaps, notes } = outcome;
  const ordered = files.toSorted(byUrgency);
  return [
    `${style.bold(`${{ undo: "Undo", redo: "Redo", rewind: "Rewind" }[kind]} ${subjectOf(outcome)}`)} · ${tally(outcome, false)}`,
    ...ordered.slice(0, FILES_SHOWN).map((file) => `  ${fileLine(file, style)}`),
    ...(files.length > FILES_SHOWN ? [`  and ${files.length - FILES_SHOWN} more (--json lists them all)`] : []),
    ...[...confirm, ...gaps].map(style.yellow),
    ...notes.map(style.dim),
  ].join("\n");
};

const describeDone = (outcome: Outcome, { command = "takeback", inside, style = plain }: Wording): string => {
  const { kind, files, gaps, notes, chat, restore } = outcome;
  const skipped = files.filter(({ action }) => action === "skip");
  const failed = isFailure(outcome);
  const verb = failed ? `Could not ${kind}` : { undo: "Undid", redo: "Redid", rewind: "Rewound" }[kind];
  const back = failed
    ? ""
    : kind === "redo"
      ? ` · ${command} redo ${restore} to take it back`
      : ` · ${command} redo to reapply`;
  const onward = inside ? "This running chat has not moved. Continue in the one that has" : "Continue the chat with";
  return [
    `${style.bold(`${verb} ${subjectOf(outcome)}`)} · ${tally(outcome, true)}${style.dim(back)}`,
    ...(skipped.length > 0
      ? [
          style.yellow(
            `Skipped: ${listed(
              skipped.map(({ path, reason }) => printable(`${path} (${reason})`)),
              FILES_SHOWN,
            )}`,
          ),
        ]
      : []),
    ...gaps.map(style.yellow),
    ...outcome.confirm.filter((reason) => reason.endsWith(COMMITS_STAY)).map(style.dim),
    ...notes.map(style.dim),
    ...(chat?.resume ? [`${onward}: ${style.bold(printable(chat.resume))}`] : []),
  ].join("\n");
};

const nextStep = (outcome: Outcome, { command = "takeback", again }: Wording): Array<string> => {
  const typed = (...flags: ReadonlyArray<string>) =>
    [command, ...(again?.(...flags) ?? [outcome.kind, ...flags]).map(shellWord)].join(" ");
  const yes = outcome.kind === "rewind" || outcome.confirm.length > 0 ? ["--yes"] : [];
  switch (outcome.status) {
    case "needs-confirmation":
      return [`Nothing was changed. To go ahead: ${typed("--yes")}`];
    case "needs-decision":
      return [
        "Nothing was changed. Decide about the files marked ~ (or each by itself, with --decide PATH=CHOICE):",
        `  ${typed(...yes, "--on-divergence", "merge")}      the agent's lines go back, the others stay`,
        `  ${typed(...yes, "--on-divergence", "keep")}       they are left as they are`,
        `  ${typed(...yes, "--on-divergence", "overwrite")}  they go back whole; redo returns what they held`,
      ];
    case "stale":
      return ["Nothing was changed, because the plan is no longer the one that you saw. Look at it again."];
    case "busy":
      return [
        `The agent is still working, so nothing was changed. Wait or stop it; if it has stopped: ${typed("--force")}`,
      ];
    default:
      return [];
  }
};

export const describe = (outcome: Outcome, wording: Wording = {}): string => {
  if (outcome.applied) return describeDone(outcome, wording);
  if (outcome.status === "nothing") return [...outcome.notes, ...outcome.gaps].join("\n");
  const shown = outcome.status === "busy" || outcome.target === "" ? [] : [describePlan(outcome, wording.style)];
  return [...shown, ...nextStep(outcome, wording)].join("\n");
};
