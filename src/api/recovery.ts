import * as Effect from "effect/Effect";
import { listed, printable } from "../model/text.js";
import { Applier } from "../restore/applier.js";

/** Finishes an interrupted restore, and gives the sentence that tells the user. Every hook and command starts with it. */
export const recover = (waitMs?: number) =>
  Effect.gen(function* () {
    const done = yield* (yield* Applier).recover(waitMs);
    if (!done) return undefined;
    const left = done.left.map(({ path, reason }) => printable(`${path} (${reason})`));
    return `Finished the interrupted restore ${done.id}${left.length > 0 ? `, except for ${listed(left)}` : ""}.`;
  });
