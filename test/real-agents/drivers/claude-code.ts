import type { Driver } from "../harness/driver.js";
import type { ModelReply, Wire } from "../harness/model.js";

interface Request {
  messages: Array<{ role: string; content: string | Array<{ text?: string }> }>;
  tools?: unknown[];
}

const blocksOf = (reply: ModelReply) =>
  "text" in reply
    ? [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text: reply.text } }]
    : reply.calls.map(({ id, name, input }) => ({
        start: { type: "tool_use", id, name, input: {} },
        delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
      }));

const wire: Wire<Request> = {
  route: /^\/v1\/messages(\?|$)/,
  read: ({ messages, tools }) => ({
    // A hook's context arrives as a system message among the others.
    said: messages
      .filter(({ role }) => role !== "assistant")
      .flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text)))
      .join("\n"),
    hasTools: Boolean(tools?.length),
  }),
  events: (reply) => {
    const usage = { input_tokens: 10, output_tokens: 1 };
    const id = `msg_${crypto.randomUUID()}`;
    return [
      {
        type: "message_start",
        message: { id, type: "message", role: "assistant", model: "scripted", content: [], usage },
      },
      ...blocksOf(reply).flatMap(({ start, delta }, index) => [
        { type: "content_block_start", index, content_block: start },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: "text" in reply ? "end_turn" : "tool_use" }, usage },
      { type: "message_stop" },
    ].map((data) => ({ event: data.type, data }));
  },
};

export const claudeCode: Driver = {
  name: "claude-code",
  wire,
  configure: (sandbox, modelUrl) => {
    Object.assign(sandbox.env, {
      ANTHROPIC_BASE_URL: modelUrl,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_TMPDIR: sandbox.env.TMPDIR,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    });
    sandbox.write("~/.claude.json", {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: ["dummy"] },
      projects: { [sandbox.project]: { hasTrustDialogAccepted: true } },
    });
    sandbox.write("~/.claude/settings.json", { permissions: { defaultMode: "acceptEdits", allow: ["Bash"] } });
  },
  write: (path, content) => ({ name: "Write", input: { file_path: path, content } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
  prompt: (sandbox, text, chat) => sandbox.succeed("claude", "-p", text, ...(chat ? ["--resume", chat] : [])),
};
