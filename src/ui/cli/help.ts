import type { Style } from "../style.js";
import { type Command, COMMANDS } from "./commands.js";
import { type FlagName, FLAGS } from "./flags.js";

/** Rows of two columns, the second aligned. */
export const table = (rows: ReadonlyArray<readonly [string, string]>): Array<string> => {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd());
};

/** Those that make sense typed into a chat. */
const IN_CHAT = new Set(["undo", "redo", "rewind", "fork", "mark", "log", "show", "diff", "status"]);

export const overview = (word: string, inside: boolean, style: Style): string => {
  const shown = Object.entries(COMMANDS).filter(([name, { hidden }]) => !hidden && (!inside || IN_CHAT.has(name)));
  const others = Object.entries(COMMANDS).flatMap(([name, { hidden }]) => (hidden && !inside ? name : []));
  return [
    `${style.bold("takeback")}: undo for AI coding agents. Your own edits survive.`,
    "",
    ...table(shown.map(([name, { usage, about }]) => [`${name} ${usage}`, about])),
    "",
    "Examples",
    ...table([
      [`${word} undo`, "Take back the last turn that changed files"],
      [`${word} rewind 7`, "Files and chat go back to before prompt 7"],
      [`${word} help undo`, `Flags and more examples${others.length > 0 ? `. Also: ${others.join(", ")}` : ""}`],
    ]),
  ].join("\n");
};

const flagRow = (name: FlagName): readonly [string, string] => {
  const flag = FLAGS[name];
  return [`--${name}${"value" in flag ? ` ${flag.value}` : ""}`, flag.about];
};

export const helpFor = (
  word: string,
  name: string,
  { usage, about, flags, examples = [] }: Command,
  style: Style,
): string =>
  [
    style.bold(`${word} ${name} ${usage}`.trimEnd()),
    `${about}.`,
    "",
    ...table([...flags, "chat", "cwd", "json"].map((flag) => flagRow(flag as FlagName))),
    ...(examples.length > 0 ? ["", "Examples", ...examples.map((example) => `  ${word} ${example}`)] : []),
  ].join("\n");
