import type { Agent } from "./agent.js";

/** Every agent, by the name that `hook`, `init` and the journal use. Each is loaded only when asked for. */
export const agents: ReadonlyMap<string, () => Promise<{ readonly agent: Agent }>> = new Map([
  ["claude-code", () => import("./claude-code/index.js")],
  ["codex", () => import("./codex/index.js")],
  ["gemini-cli", () => import("./gemini-cli/index.js")],
  ["generic", () => import("./generic/index.js")],
  ["opencode", () => import("./opencode/index.js")],
  ["pi", () => import("./pi/index.js")],
]);
