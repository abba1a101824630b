// A program written against the first release, using all of its types. It is compiled, never run, and never edited
// except to add to it: an edit that is needed to make it compile is a break.
import type { Effect, Layer } from "effect";
import * as T from "takeback";
import * as E from "takeback/effect";

type Decision = "merge" | "keep" | "overwrite";
type Files = ReadonlyArray<{ path: string; change: "created" | "modified" | "deleted" }>;
type File = { path: string; action: "restore" | "delete" | "merge" | "skip"; diverged: boolean } & Partial<
  Record<"reason" | "by", string> & Record<"mergeable" | "inferred", boolean>
>;
type Turn = Record<"chat" | "agent" | "label" | "prompt" | "at", string> & {
  turn: number;
  state: "running" | "done" | "undone" | "partly-undone";
  files: Files;
  gaps: ReadonlyArray<string>;
};
type Log = {
  turns: ReadonlyArray<Turn>;
  restores: ReadonlyArray<
    Record<"restore" | "kind" | "target" | "label" | "chat" | "at", string> & { inEffect: boolean; files: Files }
  >;
  marks: ReadonlyArray<{ mark: string; at: string }>;
  more: boolean;
};
type Outcome = Record<"target" | "label" | "plan", string> &
  Record<"confirm" | "gaps" | "notes", ReadonlyArray<string>> & {
    applied: boolean;
    status: "applied" | "preview" | "needs-confirmation" | "needs-decision" | "stale" | "busy" | "nothing";
    kind: "undo" | "redo" | "rewind";
    files: ReadonlyArray<File>;
    folders: number;
    movesChat: boolean;
    prompts: number;
  };

export const withPromises = async (decision: Decision) => {
  const project: T.Project = await T.open({ root: ".", store: ".", onWarning: (warning: string) => warning });
  const chat: T.Chat = project.chat(project.root satisfies string);
  const turn: T.Turn = await chat.prompt(chat.id);
  await turn.append({ context: turn.context satisfies string | undefined });
  (await turn.step(
    { tool: "write", paths: ["a"], detail: "" } satisfies T.StepOptions,
    async () => 1,
  )) satisfies number;
  (await turn.review({ tool: "write", files: { a: "text", b: null } }))?.accepted satisfies boolean | undefined;
  await turn.end();
  (await chat.messages<{ role: string }>()) satisfies Array<{ role: string }>;
  (await chat.diff({ target: 1, since: "mark", all: true, paths: ["a"] })) satisfies string;
  [await chat.log({ limit: 1 }), await project.log()] satisfies Array<Log & T.Log>;
  (await project.show(turn.number)) satisfies Turn & {
    steps: ReadonlyArray<{ step: string; tool: string; kind: "edit" | "shell"; files: Files }>;
  };
  await project.mark((await chat.fork("1.2" satisfies T.Point)).id);

  const plans: Array<T.Plan> = [
    await chat.planUndo(1, { paths: ["a"], force: true }),
    await chat.planRedo("r1", { force: true }),
    await chat.planRewind("mark", { only: "files", workspace: true, force: true }),
  ];
  for (const plan of plans) {
    const decisions: T.Decisions = { onDivergence: decision, decide: { a: decision } };
    plan.diverged satisfies ReadonlyArray<File & T.FileOutcome>;
    const results: Array<T.Result> = [plan, plan.preview(decisions), await plan.apply(decisions), await plan.apply()];
    results satisfies Array<Outcome & { text: string }>;
    results.map(({ restore, prompt, chat }) => [restore, prompt, chat?.id, chat?.resume]) satisfies Array<
      Array<string | undefined>
    >;
  }
  await project.close();
  [
    "NeedsDecision",
    "StalePlan",
    "Busy",
    "BadRequest",
    "ChatUnavailable",
    "RestoreInterrupted",
    "DiskError",
  ] satisfies Array<T.ErrorCode>;
  return (error: unknown) => error instanceof T.TakebackError && error.code;
};

type Does<A> = Effect.Effect<A, E.Failure>;

export const withEffect = (
  chats: E.Chats,
  restorer: E.Restorer,
  timeline: E.Timeline,
  turn: E.OpenTurn,
  plan: E.Plan,
) => {
  E.layer({ root: ".", store: "." }) satisfies Layer.Layer<E.Chats | E.Restorer | E.Timeline | E.Project, E.StoreError>;
  chats.prompt("c1", "text", { onWarning: () => {} }) satisfies Does<E.OpenTurn>;
  chats.messages("c1") satisfies Does<Array<unknown>>;
  [turn.append(1), turn.step({ tool: "shell" }, turn.end), restorer.mark("name")] satisfies Array<Does<void>>;
  const requests: Array<E.Request> = [
    { kind: "undo", chat: "c1", target: 1, paths: ["a"] },
    { kind: "redo", restore: "r1" },
    { kind: "rewind", point: "1.2", only: "chat", workspace: false },
  ];
  requests.map((request) => restorer.plan(request, { force: true, idle: true, live: true })) satisfies Array<
    Does<E.Plan>
  >;
  E.preview(plan, { onDivergence: "merge" }) satisfies Outcome;
  restorer.apply(plan, { confirmed: true, expect: "digest", decide: {} }) satisfies Does<Outcome>;
  restorer.fork(1, { chat: "c1" }) satisfies Does<E.Fork>;
  timeline.log({ chat: "c1", all: true, limit: 1 }) satisfies Does<Log>;
  timeline.show(1) satisfies Does<Turn>;
  timeline.compare({ target: 1 }) satisfies Does<E.Comparison>;
  E.explain(new E.BadRequest({ problem: "", next: "" })) satisfies string;
  return ({ changes, read }: E.Comparison) =>
    changes.map((change) => E.diffOf(change, read)) satisfies Array<{
      path: string;
      added: number;
      removed: number;
      patch: Buffer;
    }>;
};
