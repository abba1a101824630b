import type { Driver } from "../harness/driver.js";
import type { Wire } from "../harness/model.js";

const wire: Wire<{ contents: Array<{ role: string; parts: Array<{ text?: string }> }>; tools?: unknown[] }> = {
  route: /:(streamG|g)enerateContent/,
  unstreamed: /:generateContent/,
  read: ({ contents, tools }) => ({
    said: contents.flatMap(({ role, parts }) => (role === "user" ? parts.map(({ text }) => text) : [])).join("\n"),
    hasTools: Boolean(tools?.length),
  }),
  events: (reply) => {
    const parts =
      "text" in reply ? [reply] : reply.calls.map(({ name, input }) => ({ functionCall: { name, args: input } }));
    // /compress keeps its summary only if that is shorter than the chat is said to be.
    const usageMetadata = { promptTokenCount: 50_000 };
    return [{ data: { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata } }];
  },
};

export const gemini: Driver = {
  name: "gemini-cli",
  wire,
  configure: (sandbox, modelUrl) => {
    Object.assign(sandbox.env, {
      GEMINI_API_KEY: "dummy",
      GOOGLE_GEMINI_BASE_URL: modelUrl,
      GEMINI_CLI_NO_RELAUNCH: "true",
    });
    sandbox.write("~/.gemini/trustedFolders.json", { [sandbox.project]: "TRUST_FOLDER" });
    sandbox.write("~/.gemini/settings.json", {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      telemetry: { enabled: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      model: { name: "gemini-2.5-flash" },
      tools: { useRipgrep: false },
    });
  },
  write: (path, content) => ({ name: "write_file", input: { file_path: path, content } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  prompt: (sandbox, text, chat) => sandbox.succeed("gemini", "--yolo", ...(chat ? ["--resume", chat] : []), "-p", text),
};
