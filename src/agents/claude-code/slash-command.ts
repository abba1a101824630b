import { typedCommand } from "../typed.js";

export const COMMAND = "/takeback";

/** The arguments, if the prompt is `/takeback`. Whatever follows it is never for the model, so nonsense gets the help. */
export const slashCommand = (prompt: string): ReadonlyArray<string> | undefined =>
  /^\s*\/takeback(\s|$)/.test(prompt) ? (typedCommand(prompt, COMMAND) ?? ["help"]) : undefined;
