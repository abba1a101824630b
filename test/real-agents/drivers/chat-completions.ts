import type { Wire } from "../harness/model.js";

interface Body {
  readonly messages: Array<{ role: string; content: string | Array<{ text?: string }> | null }>;
  readonly tools?: unknown[];
}

const chunk = (delta: object, finish_reason: string | null = null) => ({
  data: { id: "reply", object: "chat.completion.chunk", model: "m", choices: [{ index: 0, delta, finish_reason }] },
});

/** OpenAI's chat completions, which both OpenCode and pi speak. */
export const chatCompletions: Wire<Body> = {
  route: /\/chat\/completions$/,
  read: ({ messages, tools }) => ({
    said: messages
      .filter(({ role }) => role === "user")
      .flatMap(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text) : [content]))
      .join("\n"),
    hasTools: Boolean(tools?.length),
  }),
  events: (reply) => {
    if ("text" in reply)
      return [chunk({ role: "assistant", content: reply.text }), chunk({}, "stop"), { data: "[DONE]" }];
    const tool_calls = reply.calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    return [chunk({ role: "assistant", tool_calls }), chunk({}, "tool_calls"), { data: "[DONE]" }];
  },
};
