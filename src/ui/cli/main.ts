// The command line: parses, runs one command, and prints its result or one sentence about its failure.
import * as Path from "node:path";
import { isatty } from "node:tty";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import { agents } from "../../agents/registry.js";
import type { Machine } from "../../api/recording-layer.js";
import { Script } from "../../api/upkeep/schedule.js";
import { Host } from "../../disk/host.js";
import { BadRequest, explain, type Failure } from "../../model/errors.js";
import { Progress } from "../../model/progress.js";
import { printable } from "../../model/text.js";
import { Warnings } from "../../store/warnings.js";
import { plain, styleFor } from "../style.js";
import { EXIT, type Invocation, type Result } from "./command.js";
import { type Command, commandNamed } from "./commands.js";
import { COMMON_FLAGS, type Parsed, parseCommandLine } from "./flags.js";
import { helpFor, overview } from "./help.js";
import { progress } from "./progress.js";

export interface Launch {
  readonly argv: ReadonlyArray<string>;
  readonly script: string;
  readonly version: string;
}

const usageProblem = (
  name: string,
  { takes: [least, most, rest], flags }: Command,
  parsed: Parsed,
): string | undefined => {
  const args = parsed.words.slice(1);
  // A plugin names its chat with every command.
  const taken: ReadonlyArray<string> = [...COMMON_FLAGS, ...flags, ...(parsed.flags.inside ? ["chat"] : [])];
  const stray = Object.keys(parsed.flags).find((flag) => !taken.includes(flag));
  if (stray !== undefined) return `${name} does not take --${stray}`;
  if (args.length < least) return `${name} needs an argument`;
  const extra = args[most] ?? (rest ? undefined : parsed.rest[0]);
  return extra === undefined
    ? undefined
    : `${name} does not take "${printable(extra)}"${rest ? " (paths go after --)" : ""}`;
};

/** The shell may be in a folder that the agent has removed. */
const workingFolder = (env: Readonly<Record<string, string | undefined>>) =>
  Effect.orElse(
    Effect.try(() => process.cwd()),
    () => Effect.succeed(env.PWD ?? "/"),
  );

const dispatch = Effect.fnUntraced(function* ({ argv, script, version }: Launch) {
  const parsed = yield* parseCommandLine(argv);
  const { words, flags, rest } = parsed;
  const { env } = yield* Host;
  const agent = flags.inside === undefined ? undefined : agents.get(flags.inside);
  const command = agent ? (yield* Effect.promise(agent)).agent.command : "takeback";
  const terminal = !flags.json && isatty(1);
  const style = flags.json ? plain : styleFor(terminal, env);
  const interactive = terminal && isatty(0) && env.TERM !== "dumb";
  const said = (text: string): Result => ({ json: {}, text });

  if (flags.version) return { json: { version }, text: version };
  const wantsHelp = flags.help || words[0] === "help";
  const word =
    words[0] === "help" ? words[1] : (words[0] ?? (!wantsHelp && (interactive || agent) ? "rewind" : undefined));
  if (word === undefined) return said(overview(command, agent !== undefined, style));
  const found = commandNamed(word);
  if (!found)
    return yield* new BadRequest({ problem: `There is no command "${printable(word)}"`, next: `Run ${command} help` });
  if (wantsHelp) return said(helpFor(command, found.name, found.command, style));
  const problem = usageProblem(found.name, found.command, parsed);
  if (problem !== undefined) return yield* new BadRequest({ problem, next: `Run ${command} help ${found.name}` });

  const cwd = Path.resolve(yield* workingFolder(env), flags.cwd ?? ".");
  const forPerson = terminal || agent !== undefined;
  const invocation: Invocation = {
    args: words.slice(1),
    flags,
    rest,
    cwd,
    command,
    interactive,
    forPerson,
    style,
    script,
  };
  return yield* (yield* Effect.promise(found.command.load))(invocation);
});

const failed = (cause: Cause.Cause<Failure>) =>
  Effect.gen(function* () {
    const failure = Option.getOrUndefined(Cause.failureOption(cause));
    const warnings = yield* Warnings;
    if (!failure) yield* warnings.log(Cause.pretty(cause));
    const text = printable(
      failure ? explain(failure) : `takeback hit a bug. ${warnings.logFile} has the details; please report them.`,
    );
    const status = failure?._tag === "BadRequest" ? EXIT.usage : EXIT.failed;
    return { status, json: { error: failure?._tag ?? "Bug" }, text, isError: true };
  });

const isPaged = ({ paged, text }: Result) =>
  paged && isatty(1)
    ? Effect.flatMap(
        Effect.promise(() => import("./pager.js")),
        ({ page }) => page(text),
      )
    : Effect.succeed(false);

/** Gives the exit status. */
export const main = (launch: Launch): Effect.Effect<number, never, Machine> =>
  Effect.gen(function* () {
    const result: Result & { readonly isError?: boolean } = yield* dispatch(launch).pipe(
      Effect.provideService(Progress, progress.report),
      Effect.provideService(Script, launch.script),
      Effect.catchAllCause(failed),
    );
    progress.clear();
    const { argv } = launch;
    const json = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--json");
    if (json) process.stdout.write(`${JSON.stringify({ ...result.json, text: result.text })}\n`);
    if (result.isError) process.stderr.write(`${result.text}\n`);
    else if (!json && !(yield* isPaged(result)))
      process.stdout.write(result.raw ?? (result.text && `${result.text}\n`));
    return result.status ?? EXIT.done;
  });
