// undo, redo and rewind.
import * as Effect from "effect/Effect";
import { preview, Restorer } from "../../../api/restorer.js";
import { BadRequest } from "../../../model/errors.js";
import { printable } from "../../../model/text.js";
import { type Decision, DECISIONS, type Decisions } from "../../../restore/decide.js";
import { isPartial, type Outcome, type Status } from "../../../restore/outcome.js";
import type { Plan } from "../../../restore/planner.js";
import type { Request } from "../../../restore/select.js";
import { describe, describePlan } from "../../outcome-text.js";
import { EXIT, inProject, type Invocation, recordedPath, type Result } from "../command.js";
import { oneOf } from "../flags.js";
import { progress } from "../progress.js";
import { logResult } from "./log.js";

const EXIT_OF: Readonly<Record<Status, number>> = {
  applied: EXIT.done,
  preview: EXIT.done,
  "needs-confirmation": EXIT.undecided,
  "needs-decision": EXIT.undecided,
  stale: EXIT.undecided,
  nothing: EXIT.nothing,
  busy: EXIT.busy,
};

const decisionsOf = Effect.fnUntraced(function* ({ flags, cwd }: Invocation, plan: Plan) {
  const decided: Array<[string, Decision]> = [];
  for (const pair of flags.decide ?? []) {
    const at = pair.lastIndexOf("=");
    const decision = at > 0 ? yield* oneOf("decide", DECISIONS, pair.slice(at + 1)) : undefined;
    if (!decision)
      return yield* new BadRequest({
        problem: `--decide cannot be "${printable(pair)}"`,
        next: "Write it as PATH=merge, keep or overwrite",
      });
    // From a subfolder a path may be typed as the shell would complete it, or as the plan shows it.
    const typed = pair.slice(0, at);
    const fromHere = yield* recordedPath(cwd, typed);
    const inPlan = (wanted: string) => plan.paths.some(({ path }) => path === wanted);
    const asShown = inPlan(typed) && (flags.json || !inPlan(fromHere));
    decided.push([asShown ? typed : fromHere, decision]);
  }
  const onDivergence = yield* oneOf("on-divergence", DECISIONS, flags["on-divergence"]);
  return { onDivergence, decide: Object.fromEntries(decided) } satisfies Decisions;
});

/** The same command again, with more flags. */
const again =
  ({ flags, args, rest }: Invocation, kind: string) =>
  (...more: ReadonlyArray<string>): Array<string> => {
    const unsaid = ["json", "live", "inside", "expect", ...(flags.inside ? ["chat", "cwd"] : [])];
    const kept = Object.entries(flags)
      .filter(([name]) => !unsaid.includes(name) && !more.includes(`--${name}`))
      .flatMap(([name, value]) =>
        value === true ? [`--${name}`] : [value].flat().flatMap((one) => [`--${name}`, String(one)]),
      );
    return [kind, ...args, ...kept, ...more, ...(rest.length > 0 ? ["--", ...rest] : [])];
  };

const resultOf = (invocation: Invocation, outcome: Outcome): Result => {
  const { command, style, flags } = invocation;
  return {
    status:
      flags["dry-run"] && outcome.status !== "stale"
        ? EXIT.done
        : outcome.applied && isPartial(outcome)
          ? EXIT.skipped
          : EXIT_OF[outcome.status],
    json: outcome.status.startsWith("needs-") ? { ...outcome, preview: describePlan(outcome) } : outcome,
    text: describe(outcome, {
      command,
      style,
      inside: flags.inside !== undefined,
      again: again(invocation, outcome.kind),
    }),
  };
};

export const restore = Effect.fnUntraced(function* (invocation: Invocation, request: Request) {
  const { flags, interactive, style } = invocation;
  const restorer = yield* Restorer;
  const plan = yield* restorer.plan(request, {
    force: flags.force,
    idle: flags.inside !== undefined,
    live: flags.live,
  });
  const decisions = yield* decisionsOf(invocation, plan);
  if (flags["dry-run"]) return resultOf(invocation, preview(plan, decisions));

  const outcome = yield* restorer.apply(plan, { ...decisions, confirmed: flags.yes, expect: flags.expect });
  if (!interactive || (outcome.status !== "needs-decision" && outcome.status !== "needs-confirmation"))
    return resultOf(invocation, outcome);
  progress.clear();
  const answers = yield* Effect.promise(async () =>
    (await import("../ask.js")).ask(plan, decisions, flags.yes === true, style),
  );
  if (!answers) return { status: EXIT.undecided, json: outcome, text: "Nothing was changed." };
  return resultOf(invocation, yield* restorer.apply(plan, { ...answers, confirmed: true }));
});

export const undo = inProject((invocation) =>
  Effect.gen(function* () {
    const { args, rest, flags, cwd } = invocation;
    const paths = yield* Effect.forEach(rest, (typed) => recordedPath(cwd, typed));
    return yield* restore(invocation, { kind: "undo", chat: flags.chat, target: args[0], paths });
  }),
);

export const redo = inProject((invocation) =>
  restore(invocation, { kind: "redo", chat: invocation.flags.chat, restore: invocation.args[0] }),
);

export const rewind = inProject((invocation) =>
  Effect.gen(function* () {
    const { args, flags, command } = invocation;
    const only = yield* oneOf("only", ["files", "chat"], flags.only);
    const [point] = args;
    if (point !== undefined)
      return yield* restore(invocation, { kind: "rewind", chat: flags.chat, point, only, workspace: flags.workspace });
    const listed = yield* logResult(invocation);
    const text = `${listed.text}\n\nName the turn to go back to: ${command} rewind TURN. Or take back the last one: ${command} undo`;
    return { ...listed, text, status: flags.inside ? EXIT.done : EXIT.undecided };
  }),
);
