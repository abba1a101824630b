// A small coding agent with undo. It has two real tools, and keeps its conversation in takeback's message log.
import { exec } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";

/** Each tool says which files it may write. One that cannot say is a shell step, and the project is scanned around it. */
const toolsIn = (root) => ({
  edit: {
    paths: ({ file }) => [file],
    run: async ({ file, find, text }) => {
      const target = path.join(root, file);
      await mkdir(path.dirname(target), { recursive: true });
      await writeFile(target, find ? (await readFile(target, "utf8")).replace(find, () => text) : text);
      return `wrote ${file}`;
    },
  },
  shell: {
    paths: () => undefined,
    run: async ({ command }) => (await promisify(exec)(command, { cwd: root })).stdout,
  },
});

/** `model` takes the messages so far and gives the next: `{ role, text }`, with `tool` and `input` to call one. */
export const makeAgent = (project, chatId, model) => {
  const chat = project.chat(chatId);
  const tools = toolsIn(project.root);

  return async function ask(prompt) {
    const turn = await chat.prompt(prompt);
    try {
      if (turn.context) await turn.append({ role: "system", text: turn.context });
      await turn.append({ role: "user", text: prompt });
      for (;;) {
        // Read afresh each time: a rewind, from here or from a terminal, changes what the chat holds.
        const reply = await model(await chat.messages());
        await turn.append(reply);
        if (!reply.tool) return reply.text;
        const { paths, run } = tools[reply.tool];
        const step = { tool: reply.tool, paths: paths(reply.input), detail: reply.input.command };
        await turn.append({ role: "tool", text: await turn.step(step, () => run(reply.input)) });
      }
    } finally {
      await turn.end();
    }
  };
};
