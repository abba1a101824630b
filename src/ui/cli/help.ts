import type { Style } from "../style.js";
import { type Command, COMMANDS } from "./commands.js";
import { type FlagName, FLAGS } from "./flags.js";

/** Rows of two columns, the second aligned. */
export const table = (rows: ReadonlyArray<readonly [string, string]>): Array<string> => {
  const width = rows.reduce((widest, [left, right]) => (right === "" ? widest : Math.max(widest, left.length)), 0);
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

/** The flags that a person might give the command. */
export const flagsOf = ({ flags }: Command): Array<FlagName> => [...flags, "cwd", "json"];

export const aboutFlag = ({ says }: Command, name: FlagName): string => says?.[name] ?? FLAGS[name].about;

/** A longer flag has its meaning on the next line, so that help keeps to 80 columns. */
const FLAG_COLUMNS = 20;

const flagRows = (command: Command, name: FlagName): Array<readonly [string, string]> => {
  const flag = FLAGS[name];
  const [typed, about] = [`--${name}${"value" in flag ? ` ${flag.value}` : ""}`, aboutFlag(command, name)];
  return typed.length > FLAG_COLUMNS
    ? [
        [typed, ""],
        ["", about],
      ]
    : [[typed, about]];
};

export const helpFor = (word: string, name: string, command: Command, style: Style): string => {
  const { usage, about, examples = [] } = command;
  return [
    style.bold(`${word} ${name} ${usage}`.trimEnd()),
    `${about}.`,
    "",
    ...table(flagsOf(command).flatMap((flag) => flagRows(command, flag))),
    ...(examples.length > 0 ? ["", "Examples", ...examples.map((example) => `  ${word} ${example}`)] : []),
  ].join("\n");
};
