// A takeback command from inside a chat: ask what the command line would ask, apply, then move the running chat.
import { count, printable } from "../../../model/text.js";
import type { PluginEvent } from "../protocol.js";
import { type Move, type Result, withFlags } from "./command.js";
import { confirm, decide, pickCommand, pickTurn } from "./dialogs.js";
import type { LiveChat, MoveKind, SeenChat, Takeback } from "./live-chat.js";
import { messageOf } from "./program.js";

type Args = ReadonlyArray<string>;

const MOVERS = ["redo", "rewind", "fork"];
/** How far back the picker and the "Revert last turn" line look. Older turns can be named by number. */
const RECENT = ["log", "--limit", "200"];

const BUSY: Result = {
  status: "busy",
  text: "The agent is still working. Wait for it or interrupt it, then try again.",
};

const isHeldUp = (chat: LiveChat, args: Args): boolean => chat.isBusy() && !args.includes("--force");

const tell = async ({ stream }: Takeback, chat: SeenChat, event: PluginEvent, about = chat.id): Promise<void> => {
  const { warning } = await stream.send({ chat: about, cwd: chat.cwd }, event);
  if (warning) chat.show(warning, "warning");
};

const report = (chat: LiveChat, { text, error }: Result): LiveChat => {
  chat.show(text, error ? "error" : "info");
  return chat;
};

/** Runs a restore, asking for whatever it needs. What is applied is the plan that the user saw. */
const settle = async (takeback: Takeback, chat: LiveChat, args: Args): Promise<Result | undefined> => {
  const result = await takeback.run(chat, args);
  const question = result.status === "needs-decision" ? decide : result.status === "needs-confirmation" && confirm;
  if (!question || !chat.ask || !result.plan) return result;
  const flags = await question(chat.ask, result);
  if (!flags) return undefined;
  if (isHeldUp(chat, args)) return BUSY;
  const answered = await takeback.run(chat, withFlags(args, ...flags, "--yes", "--expect", result.plan));
  if (answered.status !== "stale") return answered;
  chat.show("The files changed while you were deciding, so here is the plan again.", "warning");
  return settle(takeback, chat, args);
};

const obstacleTo = async (chat: LiveChat, move: Move, kind: MoveKind): Promise<string | undefined> => {
  if (move.cut?.call !== undefined) return "it can be cut only before a prompt, not before a step";
  if (chat.isBusy()) return "the agent is still working";
  return chat.prepare(move, kind).then(() => undefined, messageOf);
};

const change = async (takeback: Takeback, chat: LiveChat, typed: Args): Promise<LiveChat> => {
  const [command = ""] = typed;
  const kind = command === "fork" ? "fork" : "restore";
  const args = MOVERS.includes(command) ? withFlags(typed, "--live") : typed;
  if (args.includes("--dry-run")) return report(chat, await takeback.run(chat, args));
  if (isHeldUp(chat, args)) return report(chat, BUSY);

  // If the chat cannot follow, no file is touched.
  const preview = MOVERS.includes(command) ? await takeback.run(chat, withFlags(args, "--dry-run")) : undefined;
  const obstacle = preview?.move && (await obstacleTo(chat, preview.move, kind));
  if (obstacle) {
    const next = command === "rewind" ? "; rewind with --only files to restore the files alone" : "";
    const text = `The chat cannot be moved: ${obstacle}. Nothing was changed${next}.`;
    return report(chat, { error: "ChatUnavailable", text });
  }

  const result = await settle(takeback, chat, args);
  if (!result) return chat;
  const { move, status = "applied" } = result;
  if (!move || status !== "applied") return report(chat, result);
  try {
    const perform = await chat.prepare(move, kind);
    const { chat: now, left } = await perform();
    const to = now.id === chat.id ? undefined : now.id;
    await tell(takeback, now, { event: "moved", move: move.id, to, left }, move.chat);
    return report(now, result);
  } catch (error) {
    const files = kind === "fork" ? "" : " Only the files were restored, and the model will be told so.";
    return report(chat, { error: "ChatUnavailable", text: `The chat did not move: ${messageOf(error)}.${files}` });
  }
};

/** Gives the chat that runs afterwards. */
const dispatch = async (takeback: Takeback, chat: LiveChat, args: Args | undefined): Promise<LiveChat> => {
  if (!args) return chat;
  const [command] = args;
  if (command === undefined) return dispatch(takeback, chat, chat.ask ? await pickCommand(chat.ask) : ["log"]);
  if (command === "rewind" && args.length === 1 && chat.ask) {
    const log = await takeback.run(chat, RECENT);
    return log.turns?.length ? dispatch(takeback, chat, await pickTurn(chat.ask, log.turns)) : report(chat, log);
  }
  return command === "undo" || MOVERS.includes(command)
    ? change(takeback, chat, args)
    : report(chat, await takeback.run(chat, args));
};

/** Points the "Revert last turn" line at the latest turn that changed files and has not been undone. */
export const refreshOffer = async (takeback: Takeback, chat: SeenChat): Promise<void> => {
  if (!chat.offer) return;
  const refs = await chat.refs();
  if (refs.length === 0) return chat.offer(undefined);
  await tell(takeback, chat, { event: "lineage", refs });
  const { turns = [] } = await takeback.run(chat, RECENT);
  const last = turns.find(({ files, state }) => files.length > 0 && !state.endsWith("undone"));
  chat.offer(
    last && {
      turn: last.turn,
      summary: `${last.turn} "${printable(last.label)}" · ${count(last.files.length, "file")}`,
    },
  );
};

/** Runs a command as typed, with a picker for what it leaves open. Never throws. */
export const runInChat = async (takeback: Takeback, chat: LiveChat, args: Args): Promise<void> => {
  let running = chat;
  try {
    // The agent's own rewind or fork tells nobody, so takeback first hears where the chat stands.
    await tell(takeback, chat, { event: "lineage", refs: await chat.refs() });
    running = await dispatch(takeback, chat, args);
    await refreshOffer(takeback, running);
  } catch (error) {
    running.show(`takeback failed: ${messageOf(error)}.`, "error");
  }
};
