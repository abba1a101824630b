// Two texts as the lines of a diff, with long unchanged stretches folded. Pure.
import { diffArrays, diffWordsWithSpace } from "diff";
import { sharedEnds } from "../../../../model/text.js";

const CONTEXT = 3;
const CONTEXT_CHARACTERS = 60;
/** Past this, finding the shortest diff would freeze the page, and the file is shown as replaced. */
const MAX_EDITS = 2000;
const MAX_WORD_DIFF_LENGTH = 500;

export interface Line {
  /** From 0. */
  readonly index: number;
  /** With its line ending, if it has one. */
  readonly text: string;
}

export type Block =
  | { readonly kind: "same" | "changed"; readonly before: ReadonlyArray<Line>; readonly after: ReadonlyArray<Line> }
  | { readonly kind: "folded"; readonly before: ReadonlyArray<Line>; readonly after: ReadonlyArray<Line> };

export type Range = readonly [start: number, end: number];

const linesOf = (text: string): Array<Line> =>
  (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line, index) => ({ index, text: line }));

const fold = (block: Block, n: number, all: ReadonlyArray<Block>): Array<Block> => {
  const { length } = block.before;
  const [start, end] = [n === 0 ? 0 : CONTEXT, n === all.length - 1 ? length : length - CONTEXT];
  if (block.kind !== "same" || end - start <= CONTEXT) return [block];
  const part = (kind: Block["kind"], from: number, to: number): Block => ({
    kind,
    before: block.before.slice(from, to),
    after: block.after.slice(from, to),
  });
  return [part("same", 0, start), part("folded", start, end), part("same", end, length)];
};

export const blocksOf = (beforeText: string, afterText: string): Array<Block> => {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const texts = (lines: Array<Line>) => lines.map(({ text }) => text);
  const parts = diffArrays(texts(before), texts(after), { maxEditLength: MAX_EDITS });
  if (!parts) return [{ kind: "changed", before, after }];

  const blocks: Array<Block> = [];
  let [old, now] = [0, 0];
  for (const { added, removed, count } of parts) {
    const kind = added || removed ? "changed" : "same";
    const joined = blocks.at(-1)?.kind === kind ? blocks.pop() : undefined;
    blocks.push({
      kind,
      before: [...(joined?.before ?? []), ...(added ? [] : before.slice(old, (old += count)))],
      after: [...(joined?.after ?? []), ...(removed ? [] : after.slice(now, (now += count)))],
    });
  }
  return blocks.flatMap(fold);
};

/** The words that differ between a line and its replacement. None where the two have little in common. */
export const changedWords = (before: string, after: string): { before: Array<Range>; after: Array<Range> } => {
  const none = { before: [], after: [] };
  if (Math.max(before.length, after.length) > MAX_WORD_DIFF_LENGTH) return none;
  const ranges: ReturnType<typeof changedWords> = { before: [], after: [] };
  let [old, now, shared] = [0, 0, 0];
  for (const { added, removed, value } of diffWordsWithSpace(before, after)) {
    if (removed) ranges.before.push([old, old + value.length]);
    if (added) ranges.after.push([now, now + value.length]);
    if (!added) old += value.length;
    if (!removed) now += value.length;
    if (!added && !removed) shared += value.trim().length;
  }
  return shared * 2 >= Math.max(before.trim().length, after.trim().length) ? ranges : none;
};

/** A long line from just before it first differs from its counterpart to just after it last does. */
export const aroundChange = (text: string, other: string): { text: string; changed: Range } => {
  const { head: start, tail } = sharedEnds(text, other);
  const end = text.length - tail;
  const lead = start > CONTEXT_CHARACTERS ? `…${text.slice(start - CONTEXT_CHARACTERS, start)}` : text.slice(0, start);
  const rest = tail > CONTEXT_CHARACTERS ? `${text.slice(start, end + CONTEXT_CHARACTERS)}…` : text.slice(start);
  return { text: lead + rest, changed: [lead.length, lead.length + end - start] };
};
