// The patch format that OpenAI's models write names its files only in its own text.

const HEADER = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to):(.*)$/s;

/**
 * Every path that a patch may write, as spelled in it. Agents accept an indented header, so a context line that
 * looks like one counts too: a path too many is never recorded, while a path too few is a change lost.
 */
export const patchPaths = (patch: string): Array<string> => [
  ...new Set(patch.split("\n").flatMap((line) => HEADER.exec(line)?.[1]?.trim() || [])),
];
