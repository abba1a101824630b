// Three-way merge by lines. Bytes are carried as Latin-1, so any ASCII-compatible encoding comes through exactly.
import { diffArrays } from "diff";
import { diff3Merge } from "node-diff3";

/** Beyond these the merge would take too long, and the file is kept. */
const MAX_EDITS = 5000;
const MAX_DISPUTED_LINES = 2000;

export const isBinary = (bytes: Buffer): boolean => bytes.includes(0);

type Lines = Array<string>;
const linesOf = (text: string): Lines => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The line ending that a text uses throughout, if it uses just one. */
const endingOf = (text: string): string | undefined => {
  const [crlf, lf] = [text.includes("\r\n"), /(?<!\r)\n/.test(text)];
  return crlf === lf ? undefined : crlf ? "\r\n" : "\n";
};

/** For each line of `base`, where `side` has it. */
const matches = (base: Lines, side: Lines): Array<number | undefined> | undefined => {
  const parts = diffArrays(base, side, { maxEditLength: MAX_EDITS });
  if (!parts) return undefined;
  const found: Array<number | undefined> = [];
  let at = 0;
  for (const { added, removed, count } of parts) {
    if (!added) for (let n = 0; n < count; n++) found.push(removed ? undefined : at + n);
    if (!removed) at += count;
  }
  return found;
};

const same = (a: Lines, b: Lines): boolean => a.length === b.length && a.every((line, n) => line === b[n]);

const mergeRegion = (ours: Lines, base: Lines, theirs: Lines): Lines | undefined => {
  if (same(ours, base) || same(ours, theirs)) return theirs;
  if (same(theirs, base)) return ours;
  if (Math.max(ours.length, base.length, theirs.length) > MAX_DISPUTED_LINES) return undefined;
  const regions = diff3Merge(ours, base, theirs);
  return regions.every(({ ok }) => ok) ? regions.flatMap(({ ok }) => ok ?? []) : undefined;
};

/**
 * diff3 takes quadratic time on repeated lines, so the text is first split at the lines that all three
 * sides share, and only a stretch that both have changed is given to it.
 */
const mergeLines = (ours: Lines, base: Lines, theirs: Lines): Lines | undefined => {
  const [inOurs, inTheirs] = [matches(base, ours), matches(base, theirs)];
  if (!inOurs || !inTheirs) return undefined;
  const merged: Array<Lines> = [];
  let from = { ours: 0, base: 0, theirs: 0 };
  for (let n = 0; n <= base.length; n++) {
    const [o, t] = n === base.length ? [ours.length, theirs.length] : [inOurs[n], inTheirs[n]];
    if (o === undefined || t === undefined) continue;
    const region = mergeRegion(ours.slice(from.ours, o), base.slice(from.base, n), theirs.slice(from.theirs, t));
    if (!region) return undefined;
    merged.push(region, base.slice(n, n + 1));
    from = { ours: o + 1, base: n + 1, theirs: t + 1 };
  }
  return merged.flat();
};

/** Applies to `current` what turns `after` back into `before`. `undefined` on a conflict: markers are never written. */
export const mergeBack = (current: Buffer, after: Buffer, before: Buffer): Buffer | undefined => {
  const [ours = "", base = "", theirs = ""] = [current, after, before].map((bytes) => bytes.toString("latin1"));
  // An editor that converts line endings touches every line, and changes none.
  const ending = endingOf(ours);
  const converted = ending !== undefined && ending !== (endingOf(base) ?? ending);
  const adapt = (text: string) => linesOf(converted ? text.replace(/\r?\n/g, ending) : text);
  const merged = mergeLines(linesOf(ours), adapt(base), adapt(theirs));
  return merged && Buffer.from(merged.join(""), "latin1");
};
