import * as Fs from "node:fs";
import { expect, test } from "vitest";
import { appServer, codex, patch, trustHooks } from "./drivers/codex.js";
import { connect } from "./harness/driver.js";
import { sharedScenarios } from "./harness/scenarios.js";
import { eventually } from "./harness/terminal.js";

sharedScenarios(codex);

test("init leaves trust to the user, and doctor says whether it was given", async () => {
  const { sandbox, model, turn, write } = await connect({ ...codex, afterInit: undefined });
  expect(sandbox.read("~/.codex/config.toml")).not.toContain("trusted_hash");
  const untrusted = await sandbox.run("takeback", "doctor");
  expect(untrusted.status).not.toBe(0);
  expect(untrusted.stdout).toContain("not trusted");

  model.script("Work unseen", write("a.txt", "one\n"));
  await codex.prompt(sandbox, "Work unseen", undefined);
  expect((await sandbox.run("takeback", "log")).stdout).not.toContain("Work unseen");

  await trustHooks(sandbox);
  await turn(undefined, "Work seen");
  await sandbox.succeed("takeback", "init", "codex");
  expect(await sandbox.succeed("takeback", "doctor")).toContain("hooks are trusted");
});

test("hooks installed for the user and for the project record once, and the project's work alone", async () => {
  const { sandbox, turn, write } = await connect({ ...codex, afterInit: undefined });
  await sandbox.succeed("takeback", "init", "codex", "--project");
  expect(sandbox.read(".codex/hooks.json")).not.toContain(sandbox.base);
  await trustHooks(sandbox);
  const chat = await turn(undefined, "Both", write("a.txt", "one\n"));
  await sandbox.succeed("takeback", "uninstall", "codex");
  await turn(chat, "The project's", write("b.txt", "two\n"));
  expect((await sandbox.takeback("log")).turns).toMatchObject([
    { files: [{ path: "b.txt" }] },
    { files: [{ path: "a.txt" }] },
  ]);
});

test("patches are undone without a scan: a move, one through the shell, and one that fails midway", async () => {
  const { sandbox, turn, shell } = await connect(codex);
  await sandbox.takeback("config", "set", "--global", "capture", "edits");
  sandbox.write("from.txt", "move\n");
  sandbox.write("sub/seed.txt", "seed\n");
  const files = () => ["from.txt", "to.txt", "sub/here.txt", "half.txt"].map((name) => sandbox.read(name));
  const chat = await turn(
    undefined,
    "Patch",
    patch("*** Update File: from.txt", "*** Move to: to.txt", "@@", "-move", "+moved"),
    shell("cd sub && apply_patch <<'END'\n*** Begin Patch\n*** Add File: here.txt\n+here\n*** End Patch\nEND"),
  );
  await turn(chat, "Fail", patch("*** Add File: half.txt", "+half", "*** Add File: sub/seed.txt/child", "+x"));
  expect(files()).toEqual([undefined, "moved\n", "here\n", "half\n"]);

  // Codex never reports the end of a failed patch, so its change is unsure.
  expect((await sandbox.run("takeback", "undo")).status).toBe(3);
  await sandbox.takeback("undo", "--on-divergence", "overwrite");
  await sandbox.takeback("undo");
  expect(files()).toEqual(["move\n", undefined, undefined, undefined]);
});

test("a patch whose file names have spaces around them is undone", async () => {
  const { sandbox, turn } = await connect(codex);
  sandbox.write("from.txt", "move\n");
  const names = () => Fs.readdirSync(sandbox.project).filter((name) => name.includes(".txt"));
  await turn(
    undefined,
    "Patch",
    patch("*** Add File:  lead.txt", "+lead", "*** Add File: trail.txt ", "+trail"),
    patch("*** Update File: from.txt", "*** Move to:  to.txt ", "@@", "-move", "+moved"),
  );
  expect(names()).toEqual([" lead.txt", " to.txt", "trail.txt"]);
  await sandbox.takeback("undo");
  expect(names()).toEqual(["from.txt"]);
});

test("a subagent's edit belongs to the turn that started it", async () => {
  const { sandbox, model, turn, write } = await connect(codex);
  const input = { task_name: "editor", message: "Write the file", fork_turns: "none" };
  const chat = await turn(undefined, "Begin");
  await turn(
    chat,
    "Delegate",
    async () => {
      model.script(input.message, write("sub.txt", "sub\n"));
      return { name: "collaboration.spawn_agent", input };
    },
    async () => {
      await eventually(() => expect(sandbox.read("sub.txt")).toBe("sub\n"));
      return { name: "collaboration.wait_agent", input: {} };
    },
  );
  expect((await sandbox.takeback("log")).turns).toMatchObject([{ turn: 2, files: [{ path: "sub.txt" }] }, { turn: 1 }]);
  await sandbox.takeback("undo");
  expect(sandbox.read("sub.txt")).toBeUndefined();
});

test("a rewind to before the first prompt gives an empty chat, and a step is refused before files change", async () => {
  const { sandbox, model, turn, move, write } = await connect(codex);
  const chat = await turn(undefined, "Begin", write("a.txt", "one\n"), write("b.txt", "two\n"));
  expect((await sandbox.run("takeback", "rewind", "1.2", "--yes")).status).not.toBe(0);
  expect(sandbox.read("b.txt")).toBe("two\n");

  await turn(await move(chat, "rewind", "1"), "Begin again");
  expect([model.remembered, sandbox.read("a.txt")]).toEqual([[], undefined]);
});

test("a chat that Codex has rewound past the turn gives a plain refusal, and the files alone can go back", async () => {
  const { sandbox, model, turn, write } = await connect(codex);
  const threadId = await turn(undefined, "Begin");
  await turn(threadId, "Write", write("a.txt", "one\n"));
  const beforeTurnId = JSON.parse(model.lastRequest.body).client_metadata.turn_id;
  await appServer(sandbox, ["thread/resume", { threadId }], ["thread/revert", { threadId, beforeTurnId }]);

  const refused = await sandbox.run("takeback", "rewind", "2", "--yes");
  expect([refused.status, sandbox.read("a.txt")]).toEqual([1, "one\n"]);
  expect(refused.stderr).toContain("--only files");
  await sandbox.takeback("rewind", "2", "--yes", "--only", "files");
  expect(sandbox.read("a.txt")).toBeUndefined();
});
