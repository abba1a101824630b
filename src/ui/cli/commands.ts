// The table of commands. Each is loaded only when it is run.
import { BadRequest } from "../../model/errors.js";
import type { Run } from "./command.js";
import type { FlagName } from "./flags.js";

export interface Command {
  /** Its arguments, as help shows them. */
  readonly usage: string;
  readonly about: string;
  /** The fewest and the most arguments, and whether more may follow `--`. */
  readonly takes: readonly [least: number, most: number, rest?: "rest"];
  readonly flags: ReadonlyArray<FlagName>;
  /** What a flag means here, where that is not what it usually does. */
  readonly says?: Partial<Record<FlagName, string>>;
  readonly examples?: ReadonlyArray<string>;
  /** Left out of the overview. */
  readonly hidden?: boolean;
  readonly load: () => Promise<Run>;
}

const RESTORE_FLAGS: ReadonlyArray<FlagName> = ["dry-run", "yes", "on-divergence", "decide", "expect", "force", "chat"];
const NEVER_ASKS = { yes: "Changes nothing, since nothing is asked" };

export const COMMANDS: Readonly<Record<string, Command>> = {
  undo: {
    usage: "[TURN|STEP] [-- PATH…]",
    about: "Put back the files that a turn changed",
    takes: [0, 1, "rest"],
    flags: RESTORE_FLAGS,
    examples: ["undo", "undo 7.2", "undo 7 -- src/parser.ts", "undo --on-divergence merge"],
    load: async () => (await import("./commands/restore.js")).undo,
  },
  redo: {
    usage: "[RESTORE]",
    about: "Reverse an undo or a rewind",
    takes: [0, 1],
    flags: RESTORE_FLAGS,
    examples: ["redo", "redo r3"],
    load: async () => (await import("./commands/restore.js")).redo,
  },
  rewind: {
    usage: "[POINT]",
    about: "Take files and chat back to a turn, step or mark",
    takes: [0, 1],
    flags: ["only", "workspace", ...RESTORE_FLAGS],
    examples: ["rewind", "rewind 7", "rewind 7.2 --only files --yes"],
    load: async () => (await import("./commands/restore.js")).rewind,
  },
  fork: {
    usage: "TURN",
    about: "Make a new chat with everything before a prompt",
    takes: [1, 1],
    flags: ["chat"],
    load: async () => (await import("./commands/fork.js")).fork,
  },
  mark: {
    usage: "NAME",
    about: "Name the present moment",
    takes: [1, 1],
    flags: [],
    examples: ["mark tests-pass"],
    load: async () => (await import("./commands/mark.js")).mark,
  },
  log: {
    usage: "",
    about: "List turns and restores, newest first",
    takes: [0, 0],
    flags: ["all", "limit", "chat"],
    load: async () => (await import("./commands/log.js")).log,
  },
  show: {
    usage: "TURN",
    about: "Show a turn's prompt, steps, files and gaps",
    takes: [1, 1],
    flags: [],
    load: async () => (await import("./commands/log.js")).show,
  },
  diff: {
    usage: "[TURN|STEP] [-- PATH…]",
    about: "Show what changed, as a patch",
    takes: [0, 1, "rest"],
    flags: ["since", "all", "stat", "tool", "chat"],
    says: { all: "The whole chat" },
    examples: ["diff 7", "diff --since 3 --stat", "diff --all -- src", "diff --tool"],
    load: async () => (await import("./commands/diff.js")).diff,
  },
  ui: {
    usage: "",
    about: "Open the timeline in a browser",
    takes: [0, 0],
    flags: ["port", "no-open", "review"],
    examples: ["ui", "ui --review", "ui --port 4400 --no-open"],
    load: async () => (await import("./commands/ui.js")).ui,
  },
  run: {
    usage: "-- COMMAND…",
    about: "Run any command so that it can be undone",
    takes: [0, Infinity, "rest"],
    flags: ["label"],
    examples: ["run -- npx prettier --write ."],
    load: async () => (await import("./commands/run.js")).run,
  },
  init: {
    usage: "[AGENT…]",
    about: "Connect the named agents, or all that are found",
    takes: [0, Infinity],
    flags: ["project", "dry-run", "yes"],
    says: NEVER_ASKS,
    examples: ["init", "init claude-code --project"],
    load: async () => (await import("./commands/connect.js")).init,
  },
  uninstall: {
    usage: "[AGENT…]",
    about: "Remove what init added",
    takes: [0, Infinity],
    flags: ["project", "dry-run", "yes"],
    says: NEVER_ASKS,
    load: async () => (await import("./commands/connect.js")).uninstall,
  },
  status: {
    usage: "",
    about: "Say what is protected here, and what is not",
    takes: [0, 0],
    flags: [],
    load: async () => (await import("./commands/status.js")).status,
  },
  doctor: {
    usage: "",
    about: "Check the connections and the store",
    takes: [0, 0],
    flags: ["repair"],
    load: async () => (await import("./commands/doctor.js")).doctor,
  },
  gc: {
    usage: "",
    about: "Free the space of expired turns, or erase history",
    takes: [0, 0],
    flags: ["all", "purge", "dry-run", "yes", "force", "auto"],
    says: {
      all: "Erase this project's history; its settings stay",
      yes: "Confirm",
      force: "Go ahead although an agent is working",
    },
    examples: ["gc", "gc --purge", "gc --all"],
    hidden: true,
    load: async () => (await import("./commands/gc.js")).gc,
  },
  config: {
    usage: "list|get|set|unset",
    about: "Show or change settings",
    takes: [0, 3],
    flags: ["global"],
    examples: ["config list", "config set capture workspace", "config set --global retentionDays 30"],
    load: async () => (await import("./commands/config.js")).config,
  },
  stop: {
    usage: "",
    about: "End the process that makes hooks fast",
    takes: [0, 0],
    flags: ["all"],
    says: { all: "In every project" },
    load: async () => (await import("./commands/stop.js")).stop,
  },
  hook: {
    usage: "AGENT",
    about: "Record one event of an agent, given as JSON on standard input",
    takes: [0, 1],
    flags: [],
    examples: ["hook generic < event.json", "hook generic --stream"],
    hidden: true,
    // The launcher runs hooks without loading any of this, when `hook` is its first word.
    load: async () => () => new BadRequest({ problem: "hook must come first", next: "Run takeback hook AGENT" }),
  },
  completions: {
    usage: "bash|zsh|fish",
    about: "Print the completion script for a shell",
    takes: [1, 1],
    flags: [],
    examples: ["completions fish > ~/.config/fish/completions/takeback.fish"],
    hidden: true,
    load: async () => (await import("./commands/completions.js")).completions,
  },
};

export const ALIASES: Readonly<Record<string, string>> = { checkpoints: "rewind" };

export const commandNamed = (word: string): { readonly name: string; readonly command: Command } | undefined => {
  const name = Object.hasOwn(ALIASES, word) ? (ALIASES[word] ?? word) : word;
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  return command && { name, command };
};
