// The little that the shared scenarios need to know about an agent.
import { expect } from "vitest";
import { type Move, ScriptedModel, type ToolCall, type Wire } from "./model.js";
import { Sandbox } from "./sandbox.js";

export interface Driver {
  /** The agent's name in `takeback init`. */
  readonly name: string;
  readonly wire: Wire;
  /** Points the agent at the model, with a dummy key, and with telemetry and updates off. */
  readonly configure: (sandbox: Sandbox, modelUrl: string) => void | Promise<void>;
  /** Does what `takeback init` leaves to the user. */
  readonly afterInit?: (sandbox: Sandbox) => Promise<void>;
  /** The call that writes a whole file, given its absolute path. */
  readonly write: (path: string, content: string) => ToolCall;
  readonly shell: (command: string) => ToolCall;
  /** Runs one prompt to its end, in that chat or a new one. */
  readonly prompt: (sandbox: Sandbox, text: string, chat: string | undefined) => Promise<unknown>;
  /**
   * For an agent whose chat moves only from inside: does there what `takeback <args>` would, confirming if asked,
   * and gives the id of the chat to go on in.
   */
  readonly move?: (sandbox: Sandbox, args: ReadonlyArray<string>, chat: string) => Promise<string | undefined>;
}

/** A real agent in a fresh sandbox, after a real `takeback init`. */
export const connect = async (driver: Driver) => {
  const sandbox = await Sandbox.open();
  const model = await ScriptedModel.start(driver.wire);
  await driver.configure(sandbox, model.url);
  await sandbox.succeed("takeback", "init", driver.name);
  await driver.afterInit?.(sandbox);

  /** Runs one scripted turn, and gives the id of the chat that takeback recorded it in. */
  const turn = async (chat: string | undefined, prompt: string, ...moves: Move[]): Promise<string> => {
    model.script(prompt, ...moves);
    await driver.prompt(sandbox, prompt, chat);
    const [latest] = (await sandbox.takeback("log")).turns;
    expect(latest).toMatchObject({ agent: driver.name, prompt: expect.stringContaining(prompt) });
    return latest.chat;
  };

  /** Runs a rewind, fork or redo, and gives the id of the chat to go on in. */
  const move = async (chat: string, command: string, ...args: string[]): Promise<string | undefined> =>
    driver.move
      ? driver.move(sandbox, [command, ...args], chat)
      : (await sandbox.takeback(command, ...args, "--chat", chat, ...(command === "fork" ? [] : ["--yes"]))).chat.id;

  const write = (name: string, content: string) => driver.write(sandbox.path(name), content);

  return { sandbox, model, turn, move, write, shell: driver.shell };
};
