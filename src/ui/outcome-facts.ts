// How an outcome is judged, alike in the terminal and on the page. The page bundles this, so it imports only types.
import type { FileOutcome, Outcome } from "../restore/outcome.js";

/** Whether anything that should have gone back did not. */
export const isPartial = ({ files, gaps }: Outcome): boolean =>
  gaps.length > 0 || files.some(({ action }) => action === "skip");

/** Whether something should have gone back, and nothing did. */
export const isFailure = (outcome: Outcome): boolean =>
  isPartial(outcome) &&
  outcome.files.every(({ action }) => action === "skip") &&
  outcome.folders === 0 &&
  !outcome.movesChat;

const urgency = ({ diverged, action }: FileOutcome): number => (diverged ? 0 : action === "skip" ? 1 : 2);

export const byUrgency = (a: FileOutcome, b: FileOutcome): number => urgency(a) - urgency(b);
