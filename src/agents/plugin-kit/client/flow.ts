// A takeback command from inside a chat: ask what the command line would ask, apply, then move the running chat.
import { count, printable } from "../../../model/text.js";
import type { PluginEvent } from "../protocol.js";
import { type Args, BUSY, completed, isHeldUp, RECENT, settle } from "./asking.js";
import { messageOf, type Move, type Result, withFlags } from "./command.js";
import type { LiveChat, MoveKind, SeenChat, Takeback } from "./live-chat.js";

const MOVERS = ["redo", "rewind", "fork"];

const tell = async ({ stream }: Takeback, chat: SeenChat, event: PluginEvent, about = chat.id): Promise<void> => {
  const { warning } = await stream.send({ chat: about, cwd: chat.cwd }, event);
  if (warning) chat.show(warning, "warning");
};

const report = (chat: LiveChat, { text, error }: Result): LiveChat => {
  chat.show(text, error ? "error" : "info");
  return chat;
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

  const result = await settle(takeback.run, chat, args);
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
const dispatch = async (takeback: Takeback, chat: LiveChat, typed: Args): Promise<LiveChat> => {
  const args = await completed(takeback.run, chat, typed);
  if (!args) return chat;
  const [command = ""] = args;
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
