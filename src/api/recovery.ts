import * as Effect from "effect/Effect";
import { listed, printable } from "../model/text.js";
import { Applier } from "../restore/applier.js";
import type { Intent } from "../restore/intent.js";

export const describeRecovery = (done: Intent): string => {
  const left = done.left.map(({ path, reason }) => printable(`${path} (${reason})`));
  return `Finished the interrupted restore ${done.id}${left.length > 0 ? `, except for ${listed(left)}` : ""}.`;
};

/** Finishes an interrupted restore, and gives the sentence that tells the user. Every hook and command starts with it. */
export const recover = (waitMs?: number) =>
  Effect.flatMap(Applier, (applier) => Effect.map(applier.recover(waitMs), (done) => done && describeRecovery(done)));
