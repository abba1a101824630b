// The code that runs inside agents: one self-contained file each, which `takeback init` copies into place.
// It is left readable, since `init --project` puts it in people's repositories.
import path from "node:path";
import { build } from "rolldown";

const PLUGINS = {
  "claude-code": "src/agents/claude-code/plugin/register.ts",
  pi: "src/agents/pi/plugin/index.ts",
  "opencode-server": "src/agents/opencode/plugin/server.ts",
  "opencode-tui": "src/agents/opencode/plugin/tui.ts",
};

/** Node's own modules, and those that OpenCode provides. */
const PROVIDED = [/^node:/, /^@opentui\//, "solid-js"];

export const buildPlugins = (dist) =>
  build(
    Object.entries(PLUGINS).map(([name, input]) => ({
      input,
      external: PROVIDED,
      output: { file: path.join(dist, "plugins", `${name}.js`), format: "esm" },
    })),
  );
