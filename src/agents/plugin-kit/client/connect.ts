import { commandRunner } from "./command.js";
import type { Takeback } from "./live-chat.js";
import { type Installed, programOf } from "./program.js";
import { openStream } from "./stream.js";

/** Set by the lines that `init` puts above the bundled plugin. */
declare const installedTakeback: Installed | undefined;

/** Starts no process until there is something to send or to run. */
export const connect = (agent: string): Takeback => {
  const program = programOf(installedTakeback);
  return { run: commandRunner(program, agent), stream: openStream(program, agent) };
};
