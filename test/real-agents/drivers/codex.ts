import { createInterface } from "node:readline";
import type { Driver } from "../harness/driver.js";
import type { Wire } from "../harness/model.js";
import type { Sandbox } from "../harness/sandbox.js";

interface Item {
  role?: string;
  content?: Array<{ text?: string; encrypted_content?: string }>;
}

/** `collaboration.spawn_agent` is a tool within a namespace. */
const qualified = (name: string) => ({ namespace: name.split(".").at(-2), name: name.split(".").at(-1) });

const wire: Wire<{ input: Item[]; client_metadata: Record<string, string> }> = {
  route: /\/responses$/,
  read: ({ input, client_metadata }) => ({
    said: input
      .flatMap(({ role, content }) =>
        role === "assistant" ? [] : (content ?? []).map(({ text, encrypted_content }) => text ?? encrypted_content),
      )
      .join("\n"),
    // Requests for a title or a summary are offered tools too.
    hasTools: !/"thread_source":"thread_title"|"request_kind":"compaction"/.test(
      client_metadata["x-codex-turn-metadata"]!,
    ),
  }),
  events: (reply) => {
    const items =
      "text" in reply
        ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text: reply.text }] }]
        : reply.calls.map(({ id, name, input }) =>
            typeof input === "string"
              ? { type: "custom_tool_call", call_id: id, name, input }
              : { type: "function_call", call_id: id, ...qualified(name), arguments: JSON.stringify(input) },
          );
    const response = { id: "response" };
    return [
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response },
    ].map((data) => ({ event: data.type, data }));
  },
};

/** This model has one tool, which runs JavaScript that calls the others. */
const call = (tool: string, input: unknown) => ({
  name: "exec",
  input: `await tools.${tool}(${JSON.stringify(input)})`,
});

export const patch = (...lines: string[]) =>
  call("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"));

/** Makes calls, in order, to an app-server of the test's own. Gives the last result. */
export const appServer = async (sandbox: Sandbox, ...calls: Array<[method: string, params: object]>) => {
  const server = sandbox.spawn("codex", "app-server");
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  let reply;
  for (const [id, [method, params]] of [
    ["initialize", { clientInfo: { name: "test", version: "0" }, capabilities: { experimentalApi: true } }],
    ...calls,
  ].entries()) {
    server.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    do reply = JSON.parse((await lines.next()).value);
    while (reply.id !== id);
    if (reply.error) throw new Error(reply.error.message);
  }
  server.stdin.end();
  while (!(await lines.next()).done);
  return reply.result;
};

/** Stands in for the user at Codex's trust prompt, in the sandbox's own settings. */
export const trustHooks = async (sandbox: Sandbox): Promise<void> => {
  const { data } = await appServer(sandbox, ["hooks/list", { cwds: [sandbox.project] }]);
  const trusted = data[0].hooks.map(
    ({ key, currentHash }: Record<string, string>) =>
      `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
  );
  sandbox.write("~/.codex/config.toml", sandbox.read("~/.codex/config.toml") + trusted.join(""));
};

export const codex: Driver = {
  name: "codex",
  wire,
  configure: (sandbox, modelUrl) => {
    sandbox.env.SCRIPTED_KEY = "dummy";
    sandbox.write("~/.codex/app-server-daemon/settings.json", { updater: { autoUpdateEnabled: false } });
    sandbox.write(
      "~/.codex/config.toml",
      `model = "gpt-6.2-sol"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[projects."${sandbox.project}"]
trust_level = "trusted"
`,
    );
  },
  afterInit: trustHooks,
  write: (path, content) =>
    patch(
      `*** Add File: ${path}`,
      ...content
        .trimEnd()
        .split("\n")
        .map((line) => `+${line}`),
    ),
  shell: (cmd) => call("exec_command", { cmd }),
  prompt: (sandbox, text, chat) =>
    sandbox.succeed("codex", "exec", "--skip-git-repo-check", ...(chat ? ["resume", chat] : []), text),
};
