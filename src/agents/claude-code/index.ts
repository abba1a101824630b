// Claude Code, through its command hooks. docs/agents/claude-code.md says what is connected and what its limits are.
import * as Effect from "effect/Effect";
import { Disk } from "../../disk/disk.js";
import { Host } from "../../disk/host.js";
import type { EventSource } from "../../model/event.js";
import type { Agent } from "../agent.js";
import { hookReply } from "../hook-reply.js";
import { decodePayload, Named } from "../payload.js";
import { SLASH_COMMAND, slashCommand } from "../typed.js";
import { bodyOf, isKnownEvent, Payload, Source } from "./events.js";

const lineage = ({ transcript, ref }: EventSource): Effect.Effect<ReadonlyArray<string>, never, Disk> =>
  Effect.gen(function* () {
    if (!transcript || !ref) return [];
    const { lineageOf } = yield* Effect.promise(() => import("./lineage.js"));
    return lineageOf(yield* Disk, transcript, ref);
  });

const decode: Agent["decode"] = (input) =>
  Effect.gen(function* () {
    const { hook_event_name: name } = yield* decodePayload(Named, input);
    if (!isKnownEvent(name)) return { events: [] };
    const common = yield* decodePayload(Source, input);
    const body = bodyOf(yield* decodePayload(Payload, input), common.agent_id);
    if (!body) return { events: [] };

    const pid = Number((yield* Host).env.CLAUDE_PID);
    const source: EventSource = {
      chat: common.session_id,
      cwd: common.cwd,
      transcript: common.transcript_path,
      pid: Number.isInteger(pid) && pid > 0 ? pid : undefined,
      subagent: common.agent_id,
      ref: common.prompt_id,
    };
    const args = body._tag === "Prompt" ? slashCommand(body.prompt) : undefined;
    if (args) return { events: [], typed: { chat: source.chat, cwd: source.cwd, args } };

    // A prompt's row is written after its hook, so the turn's end is the first chance to see what it follows.
    const endsTurn = body._tag === "TurnEnd" && body.how !== "exited" && source.subagent === undefined;
    const refs = endsTurn ? yield* lineage(source) : [];
    const event = { ...source, ...body };
    return { events: refs.length > 0 ? [{ ...source, _tag: "Lineage", refs }, event] : [event] };
  });

export const agent: Agent = {
  title: "Claude Code",
  command: SLASH_COMMAND,
  decode,
  reply: (answer) => hookReply("UserPromptSubmit", answer),
  chat: async () => (await import("./chat.js")).chat,
  setup: async () => (await import("./setup.js")).setup,
};
