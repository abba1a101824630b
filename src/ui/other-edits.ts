// What overwriting a diverged file would take out beyond the agent's own work, as far as that can be told. Pure.
import { type Change, changesNothing } from "../model/change.js";
import type { PathPlan } from "../restore/plan.js";

/** Oldest first. None for a file that has not diverged. */
export const otherEdits = ({ path, verdict, selected, disk }: PathPlan): Array<Change> => {
  if (verdict._tag !== "Diverged") return [];
  const { checkpoint, merged } = verdict;
  // With the agent's lines merged out, what remains over the checkpoint is exactly that.
  if (typeof merged !== "string") return [{ path, before: checkpoint, after: merged }];
  // Otherwise it is all that happened around the changes that are surely the agent's.
  const sure = selected.filter((change) => !change.unsure && !changesNothing(change));
  const around = [checkpoint, ...sure.map(({ after }) => after)]
    .map((before, n) => ({ path, before, after: sure[n]?.before ?? disk.state }))
    .filter((change) => !changesNothing(change));
  return around.length > 0 ? around : [{ path, before: checkpoint, after: disk.state }];
};
