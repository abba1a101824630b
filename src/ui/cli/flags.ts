// Every flag of every command. They are parsed together, since a flag may come before the command's name.
import { parseArgs } from "node:util";
import * as Either from "effect/Either";
import { BadRequest } from "../../model/errors.js";
import { printable } from "../../model/text.js";

const on = (about: string) => ({ type: "boolean", about }) as const;
const taking = (value: string, about: string) => ({ type: "string", value, about }) as const;

export const FLAGS = {
  help: { ...on("Show how to use the command"), short: "h" },
  version: { ...on("Show the version"), short: "v" },
  json: on("Print one JSON object, and never prompt"),
  cwd: taking("DIR", "Run as if from this folder"),
  chat: taking("ID", "Act on this chat, and not the most recently active"),
  inside: taking("AGENT", "For an agent's plugin: the command was typed in this agent's idle chat"),
  live: on("For an agent's plugin: the caller moves the chat itself"),

  "dry-run": { ...on("Show what would change, and change nothing"), short: "n" },
  yes: { ...on("Confirm. It never decides a divergence"), short: "y" },
  "on-divergence": taking("merge|keep|overwrite", "Decide for every diverged file"),
  decide: { ...taking("PATH=merge|keep|overwrite", "Decide for one file; may be repeated"), multiple: true },
  expect: taking("PLAN", "Apply only if the plan still has this digest"),
  force: on("Go ahead although the chat's turn has not ended"),
  only: taking("files|chat", "Take back just the files, or just the chat"),
  workspace: on("Reverse everyone's changes, not just this chat's"),

  all: on("Every chat"),
  limit: taking("N", "Show this many turns; 0 for all"),
  since: taking("POINT", "Compare this point with the files as they are now"),
  stat: on("Show counts of lines instead of the patch"),
  tool: on("Open each file in diffTool, or else in VS Code"),
  label: taking("TEXT", "The turn's label, instead of the command"),
  purge: on("Remove stored copies of what .takebackignore matches"),
  auto: on("Do only what is due, as takeback does by itself"),
  repair: on("Mend what can be rebuilt"),
  project: on("For this project only, in files that can be committed"),
  port: taking("N", "Listen on this port, and not on any that is free"),
  review: on("Hold each edit until it is accepted on the page"),
  "no-open": on("Print the address, and start no browser"),
  global: on("User-wide, and not for this project only"),
} as const;

export type FlagName = keyof typeof FLAGS;

/** Those that every command takes. */
export const COMMON_FLAGS: ReadonlyArray<FlagName> = ["help", "json", "cwd", "inside", "live"];

const parse = (args: Array<string>) => parseArgs({ args, options: FLAGS, allowPositionals: true });

export interface Parsed {
  readonly words: ReadonlyArray<string>;
  readonly flags: ReturnType<typeof parse>["values"];
  /** What follows `--`. */
  readonly rest: ReadonlyArray<string>;
}

export const parseCommandLine = (argv: ReadonlyArray<string>): Either.Either<Parsed, BadRequest> => {
  const split = argv.includes("--") ? argv.indexOf("--") : argv.length;
  // As when a variable that was to hold the paths is empty.
  if (split === argv.length - 1)
    return Either.left(new BadRequest({ problem: "Nothing follows --", next: "Nothing was changed" }));
  return Either.try({
    try: () => {
      const { values, positionals } = parse(argv.slice(0, split));
      return { words: positionals, flags: values, rest: argv.slice(split + 1) };
    },
    catch: (error) => {
      const [problem = ""] = (error instanceof Error ? error.message : String(error)).split(/\.\s/);
      return new BadRequest({ problem: printable(problem), next: "Run takeback --help" });
    },
  });
};
