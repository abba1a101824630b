// A restore in the page's words. Pure.
import { count, printable } from "../../../../model/text.js";
import type { Outcome } from "../../../../restore/outcome.js";
import type { Preview, RestoreRequest } from "../../protocol.js";

const isNumbered = (point: string): boolean => /^[\d.]+$/.test(point);

const pointName = (point: string): string =>
  isNumbered(point) ? `${point.includes(".") ? "step" : "turn"} ${point}` : `the mark “${printable(point)}”`;

const destination = (point: string): string => `to ${isNumbered(point) ? "before " : ""}${pointName(point)}`;

/** The words on the button that applies it. */
export const actionOf = (request: RestoreRequest): string => {
  if (request.kind !== "rewind") return request.kind === "undo" ? "Undo" : "Redo";
  return `Restore ${request.workspace ? "the workspace" : (request.only ?? "files and chat")}`;
};

const restoreName = ({ kind, target }: Pick<Outcome, "kind" | "target">): string =>
  ({
    undo: `the undo of ${pointName(target)}`,
    rewind: `the rewind ${destination(target)}`,
    redo: `the redo of ${target}`,
  })[kind];

export const titleOf = (request: RestoreRequest, plan: Preview | undefined): string => {
  if (request.kind === "rewind") return `${actionOf(request)} ${destination(request.point)}`;
  if (request.kind === "redo") return plan?.reverses ? `Redo: reverse ${restoreName(plan.reverses)}` : "Redo";
  return `Undo ${request.paths ? "one file of " : ""}${plan?.target ? pointName(plan.target) : "the last turn"}`;
};

export const doneTitle = ({ kind, target }: Pick<Outcome, "kind" | "target">): string =>
  ({
    undo: `Undid ${pointName(target)}`,
    rewind: `Rewound ${destination(target)}`,
    redo: `Redid what ${target} took back`,
  })[kind];

export const DONE = { restore: "restored", merge: "merged", delete: "deleted", skip: "skipped" } as const;

/** Such as `3 files restored, 1 merged`. */
export const tally = ({ files, folders, applied }: Outcome): string =>
  Object.entries(DONE)
    .map(([action, done]) => ({ done, n: files.filter((file) => file.action === action).length }))
    .filter(({ n }) => n > 0)
    .map(({ done, n }, index) => `${index === 0 ? count(n, "file") + (applied ? "" : " will be") : n} ${done}`)
    .join(", ") || (folders > 0 ? `${count(folders, "folder")} restored` : "No files changed");

export const chatFate = ({ movesChat, prompts, applied }: Outcome): string => {
  if (!movesChat) return "The chat stays as it is";
  if (prompts === 0) return `The chat ${applied ? "went" : "goes"} back`;
  return `${count(prompts, "prompt")} ${applied ? "left" : "will leave"} the chat`;
};
