import type { Driver } from "../harness/driver.js";
import { chatCompletions } from "./chat-completions.js";

export const opencode: Driver = {
  name: "opencode",
  wire: chatCompletions,
  configure: (sandbox, modelUrl) => {
    for (const name of ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE"])
      sandbox.env[`OPENCODE_DISABLE_${name}`] = "1";
    sandbox.env.npm_config_offline = "true";
    sandbox.write("~/.config/opencode/opencode.json", {
      autoupdate: false,
      share: "disabled",
      model: "scripted/m",
      small_model: "scripted/m",
      enabled_providers: ["scripted"],
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          // The second gets apply_patch in place of write and edit.
          models: { m: {}, "gpt-5": {} },
          options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
        },
      },
    });
  },
  write: (filePath, content) => ({ name: "write", input: { filePath, content } }),
  shell: (command) => ({ name: "bash", input: { command, description: "Run a command" } }),
  prompt: (sandbox, text, chat) => sandbox.succeed("opencode", "run", ...(chat ? ["--session", chat] : []), text),
};
