// The built command, as processes that run side by side and can be killed.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { BIN, type World } from "../../support/world.js";

export const start = (world: World, args: ReadonlyArray<string>, input = "") => {
  const child: ChildProcess = spawn(process.execPath, [BIN, ...args], { cwd: world.root, env: world.env });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin!.end(input);
  const said = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) child[stream]!.on("data", (chunk) => (said[stream] += chunk));
  const ended = once(child, "close").then(([status, signal]) => ({ status, signal, ...said }));
  return { child, ended };
};

export const payload = (world: World, chat: string, event: string, fields = {}): string =>
  JSON.stringify({ event, chat, cwd: world.root, ...fields });

/** A turn of edit steps, with a process for each hook. None of them may have anything to say. */
export const editTurn = async (world: World, chat: string, files: Record<string, string>): Promise<void> => {
  const send = async (event: string, fields = {}) => {
    const { ended } = start(world, ["hook", "generic"], payload(world, chat, event, fields));
    expect(await ended).toMatchObject({ status: 0, stdout: "", stderr: "" });
  };
  await send("prompt", { prompt: `write ${Object.values(files).join()}` });
  await Promise.all(
    Object.entries(files).map(async ([name, content]) => {
      await send("before-tool", { call: name, paths: [name] });
      world.write(name, content);
      await send("after-tool", { call: name });
    }),
  );
  await send("turn-end");
};
