import { expect, test } from "vitest";
import { gemini } from "./drivers/gemini-cli.js";
import { connect } from "./harness/driver.js";
import { sharedScenarios } from "./harness/scenarios.js";

sharedScenarios(gemini);

test("an edit whose path Gemini CLI guesses, and a subagent's edit, are undone with their turn", async () => {
  const { sandbox, model, turn, write } = await connect(gemini);
  sandbox.write("src/deep.txt", "old\n");
  const files = () => ["src/deep.txt", "at.txt", "sub.txt"].map((name) => sandbox.read(name));
  await turn(
    undefined,
    "Guess and delegate",
    { name: "replace", input: { file_path: "deep.txt", instruction: "edit", old_string: "old", new_string: "new" } },
    gemini.write("@at.txt", "at\n"),
    async () => {
      model.script("Write the file", write("sub.txt", "sub\n"), {
        name: "complete_task",
        input: { result: { response: "done" } },
      });
      return { name: "invoke_agent", input: { agent_name: "generalist", prompt: "Write the file" } };
    },
  );
  expect(files()).toEqual(["new\n", "at\n", "sub\n"]);
  await sandbox.takeback("undo", "1");
  expect(files()).toEqual(["old\n", undefined, undefined]);
});

test("edits whose paths Gemini CLI percent-decodes are undone", async () => {
  const { sandbox, turn, write } = await connect(gemini);
  const names = ["my notes.md", "app/[id]/page.tsx", "two words.txt", "100%.txt"];
  for (const name of names) sandbox.write(name, "old\n");
  const replace = (file_path: string) => ({
    name: "replace",
    input: { file_path, instruction: "edit", old_string: "old", new_string: "new" },
  });
  await turn(
    undefined,
    "Encode",
    gemini.write("my%20notes.md", "new\n"),
    replace(sandbox.path("app/%5Bid%5D/page.tsx")),
    replace("two%20words.txt"),
    write("100%.txt", "new\n"),
  );
  expect(names.map((name) => sandbox.read(name))).toEqual(names.map(() => "new\n"));
  await sandbox.takeback("undo", "1");
  expect(names.map((name) => sandbox.read(name))).toEqual(names.map(() => "old\n"));
});

test("hooks installed both ways record once, and the same words twice are two turns", async () => {
  const { sandbox, model, turn, move, write } = await connect(gemini);
  await sandbox.succeed("takeback", "init", "gemini-cli", "--project");
  expect(sandbox.read(".gemini/settings.json")).not.toContain(sandbox.base);
  const chat = await turn(undefined, "Go on", write("a.txt", "one\n"));
  await turn(chat, "Go on", write("a.txt", "two\n"));
  expect((await sandbox.takeback("log")).turns).toMatchObject([{ turn: 2 }, { turn: 1 }]);

  await turn(await move(chat, "rewind", "2"), "Go on");
  expect([model.remembered, sandbox.read("a.txt")]).toEqual([["Go on"], "one\n"]);
  expect((await sandbox.takeback("log")).turns).toMatchObject([{ turn: 3 }, { turn: 1 }]);
});

test("tools still run when takeback is gone", async () => {
  const { sandbox, model, write } = await connect(gemini);
  await sandbox.succeed(
    "rm",
    sandbox.path("~/.local/share/takeback/gemini-cli-hook.sh"),
    `${sandbox.base}/bin/takeback`,
  );
  model.script("Write", write("a.txt", "one\n"));
  await gemini.prompt(sandbox, "Write", undefined);
  expect(sandbox.read("a.txt")).toBe("one\n");
});
