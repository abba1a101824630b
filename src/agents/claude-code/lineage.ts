// Claude Code's own rewind and fork fire no hook, so the transcript is asked which prompts led to the present one.
import { tolerate } from "../../disk/attempt.js";
import type { DiskService } from "../../disk/disk.js";
import { ancestry, parseTranscript, refOf, type Row } from "./transcript.js";

/** How much of the transcript's end is read: more only if less did not reach far enough back. */
const WINDOWS = [256 << 10, 2 << 20, 16 << 20];
/** Commands such as `/model` have refs but are not turns, so one earlier ref would not always be enough. */
const ENOUGH_REFS = 4;

/** Where the rows run out before the chat's start, the missing row's id stands for all that came earlier. */
const refsAlong = (chain: ReadonlyArray<Row>): ReadonlyArray<string> => {
  const missing = chain.at(-1)?.parentUuid ?? chain.at(-1)?.logicalParentUuid;
  return [...new Set(chain.flatMap((row) => refOf(row) ?? [])), ...(missing ? [missing] : [])];
};

/** The refs that led to `ref`, newest first and starting with it. None if the transcript does not say. */
export const lineageOf = (disk: DiskService, transcript: string, ref: string): ReadonlyArray<string> => {
  const size = tolerate("any", () => disk.lstat(disk.resolve(transcript)))?.size ?? 0;
  let refs: ReadonlyArray<string> = [];
  for (const window of WINDOWS) {
    const tail = tolerate("any", () => disk.read(transcript, Math.max(0, size - window)));
    const { rows, understood } = parseTranscript(tail ?? Buffer.alloc(0));
    if (!understood) return [];
    const prompt = rows.findLast((row) => refOf(row) === ref);
    refs = prompt ? refsAlong(ancestry(rows, prompt)) : [];
    if (refs.length > ENOUGH_REFS || window >= size) break;
  }
  return refs;
};
