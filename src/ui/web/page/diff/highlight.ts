// Syntax as tokens and never as markup, so that whatever a file holds stays text. Pure.
import { common, createLowlight } from "lowlight";
import type { Range } from "./lines.js";

/** Longer texts take long enough to be felt, and are shown plain. */
const MAX_HIGHLIGHTED_LENGTH = 150_000;

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte", "astro"], ini: ["env", "conf", "cfg"] });

export interface Token {
  readonly text: string;
  readonly classes?: string | undefined;
  readonly changed?: boolean;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** The tokens of each line, if the file's name tells its language. */
export const highlight = (path: string, text: string): Array<Array<Token>> | undefined => {
  const language = path.split(/[./]/).at(-1) ?? "";
  if (text.length > MAX_HIGHLIGHTED_LENGTH || !lowlight.registered(language)) return undefined;
  const lines: Array<Array<Token>> = [[]];
  const visit = (node: Node, classes?: string): void => {
    if (node.type === "element")
      for (const child of node.children) visit(child, [node.properties.className].flat().join(" "));
    if (node.type !== "text") return;
    for (const [n, part] of node.value.split("\n").entries()) {
      if (n > 0) lines.push([]);
      lines.at(-1)?.push({ text: part, classes });
    }
  };
  for (const node of lowlight.highlight(language, text).children) visit(node);
  return lines;
};

/** Cuts tokens at the edges of the ranges, and flags the pieces inside them. */
export const markRanges = (tokens: ReadonlyArray<Token>, ranges: ReadonlyArray<Range>): Array<Token> => {
  let end = 0;
  return tokens.flatMap((token) => {
    const start = end;
    end += token.text.length;
    const cuts = [start, ...ranges.flat().filter((at) => at > start && at < end)];
    return cuts.map((from, n) => ({
      ...token,
      text: token.text.slice(from - start, (cuts[n + 1] ?? end) - start),
      changed: ranges.some(([a, b]) => from >= a && from < b),
    }));
  });
};
