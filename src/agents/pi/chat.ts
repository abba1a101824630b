// Moving a pi chat from the command line: a new chat file beside the old one, like that of pi's own /fork.
import { randomUUID } from "node:crypto";
import * as Path from "node:path";
import * as Effect from "effect/Effect";
import { attempt } from "../../disk/attempt.js";
import { Disk } from "../../disk/disk.js";
import { ChatUnavailable } from "../../model/errors.js";
import { shellWord } from "../../model/text.js";
import type { ChatPort, Cut } from "../../restore/chat-port.js";
import { fileEndingOf } from "./entries.js";
import { branchBefore, forkedTranscript } from "./transcript.js";

const readBranch = ({ chat: { transcript: file }, at }: Cut) =>
  Effect.gen(function* () {
    const disk = yield* Disk;
    if (file === undefined) return yield* new ChatUnavailable({ reason: "pi kept no file of it" });
    const text = yield* attempt(() => disk.readText(file));
    if (text === undefined) return yield* new ChatUnavailable({ reason: `${file} is missing` });
    const branch = yield* Effect.mapError(branchBefore(text, at.ref), (reason) => new ChatUnavailable({ reason }));
    return { file, branch };
  });

export const chat: ChatPort = {
  cutsAtSteps: false,
  check: (cut) => Effect.asVoid(readBranch(cut)),
  prepare: (cut) =>
    Effect.gen(function* () {
      const disk = yield* Disk;
      const { file, branch } = yield* readBranch(cut);
      if (branch.lines.length === 0) return undefined;
      const [id, now] = [randomUUID(), new Date().toISOString()];
      const transcript = Path.join(Path.dirname(file), now.replace(/[:.]/g, "-") + fileEndingOf(id));
      yield* attempt(() => disk.replace(transcript, forkedTranscript(branch, id, now, file)));
      return { id, transcript };
    }),
  resume: (handle) => (handle ? `pi --session ${shellWord(handle.transcript ?? handle.id)}` : "pi"),
};
