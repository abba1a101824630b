import type { Driver } from "../harness/driver.js";
import { chatCompletions } from "./chat-completions.js";

export const pi: Driver = {
  name: "pi",
  wire: chatCompletions,
  configure: (sandbox, modelUrl) => {
    Object.assign(sandbox.env, { PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1", PI_TELEMETRY: "0" });
    sandbox.write("~/.pi/agent/settings.json", {
      defaultProvider: "scripted",
      defaultModel: "m",
      compaction: { keepRecentTokens: 1 },
    });
    sandbox.write("~/.pi/agent/models.json", {
      providers: {
        scripted: { baseUrl: `${modelUrl}/v1`, api: "openai-completions", apiKey: "dummy", models: [{ id: "m" }] },
      },
    });
  },
  write: (path, content) => ({ name: "write", input: { path, content } }),
  shell: (command) => ({ name: "bash", input: { command } }),
  prompt: (sandbox, text, chat) => sandbox.succeed("pi", "-p", ...(chat ? ["--session", chat] : []), text),
};
