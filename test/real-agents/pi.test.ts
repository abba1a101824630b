import { expect, test } from "vitest";
import { pi } from "./drivers/pi.js";
import { connect } from "./harness/driver.js";
import { type Interface, openChat, pluginScenarios } from "./harness/plugin-scenarios.js";
import { sharedScenarios } from "./harness/scenarios.js";
import { Terminal } from "./harness/terminal.js";

const ui: Interface = {
  program: "pi --approve",
  ready: "[Extensions]",
  prefix: "/",
  clear: ["C-u"],
  interrupt: (terminal) => terminal.press("Escape"),
  pressRevert: (terminal) => terminal.press("M-u"),
};

sharedScenarios(pi);
pluginScenarios(pi, ui);

test("a rewind of both, of the chat or of the files outlasts pi, with no terminal", async () => {
  const { sandbox, model, turn, write } = await connect(pi);
  const type = async (command: string) => (await sandbox.run("pi", "-p", "--session", chat, command)).stderr;
  const chat = await turn(undefined, "Write one", write("a.txt", "one\n"));
  await turn(chat, "Write two", write("a.txt", "two\n"));

  expect(await type("/rewind 2")).toContain("--yes");
  expect(sandbox.read("a.txt")).toBe("two\n");
  await type("/rewind 2 --yes");
  expect(sandbox.read("a.txt")).toBe("one\n");
  await turn(chat, "Write three", write("b.txt", "three\n"));
  expect(model.remembered).toEqual(["Write one"]);

  await type("/rewind 3 --only chat --yes");
  await turn(chat, "Look around");
  expect([sandbox.read("b.txt"), model.remembered]).toEqual(["three\n", ["Write one"]]);
  expect(model.lastRequest.said).toContain("b.txt");

  await type("/rewind 1 --only files --yes");
  await turn(chat, "Look again");
  expect([sandbox.read("a.txt"), model.remembered]).toEqual([undefined, ["Write one", "Look around"]]);
  expect(model.lastRequest.said).toContain("a.txt");
});

test("a chat that was moved in one place can be moved back in the other", async () => {
  const { sandbox, model, turn, move, write } = await connect(pi);
  const chat = await turn(undefined, "Write one", write("a.txt", "one\n"));
  await turn(chat, "Write two", write("a.txt", "two\n"));

  await sandbox.succeed("pi", "-p", "--session", chat, "/rewind 2 --yes");
  const redone = await turn(await move(chat, "redo"), "Look around");
  expect([sandbox.read("a.txt"), model.remembered]).toEqual(["two\n", ["Write one", "Write two"]]);

  const rewound = await move(redone, "rewind", "2");
  model.script("Look again");
  await sandbox.succeed("pi", "-p", "--session", rewound!, "/redo", "Look again");
  expect([sandbox.read("a.txt"), model.remembered]).toEqual(["two\n", ["Write one", "Write two", "Look around"]]);
});

test("the work of a subagent, which is another pi, belongs to the turn that started it", async () => {
  const { sandbox, model, turn, write, shell } = await connect(pi);
  model.script("Do your part", write("part.txt", "part\n"));
  await turn(undefined, "Delegate", shell("pi -p --no-session 'Do your part' </dev/null"), write("own.txt", "own\n"));
  const { turns } = await sandbox.takeback("log", "--all");
  expect(turns).toMatchObject([{ files: [{ path: "own.txt" }, { path: "part.txt" }] }]);
  await sandbox.takeback("undo", "--yes");
  expect([sandbox.read("own.txt"), sandbox.read("part.txt")]).toEqual([undefined, undefined]);
});

test("turns line up after a queued prompt, a compaction and pi's own /fork", async () => {
  const { sandbox, model, terminal, say, choose, write, turnHasEnded } = await openChat(await connect(pi), ui);
  const logged = async () => (await sandbox.takeback("log")).turns.map(({ turn }: { turn: number }) => turn);
  model.script("Write one", async () => {
    await terminal.type("Write two");
    await terminal.press("M-Enter");
    await terminal.waitFor("Follow-up");
    return write("a.txt", "one\n");
  });
  model.script("Write two", write("b.txt", "two\n"));
  await terminal.submit("Write one");
  await turnHasEnded("Write two");

  await terminal.submit("/compact");
  await terminal.waitFor("Compacted from");
  await say("Write three", write("c.txt", "three\n"));
  expect(model.remembered).not.toContain("Write one");

  await terminal.submit("/fork");
  await choose("Fork from", 0);
  await terminal.waitFor("Revert last turn · 2");
  await terminal.press(...ui.clear);
  await terminal.submit("/rewind 2");
  await choose("Go ahead?", 1);
  await terminal.waitFor("Revert last turn · 1");
  expect(["a.txt", "b.txt", "c.txt"].map((name) => sandbox.read(name))).toEqual(["one\n", undefined, "three\n"]);
  await terminal.press(...ui.clear);
  await say("Look around");
  expect(model.remembered).toEqual(["Write one"]);
  expect(await logged()).toEqual([4, 1]);
});

test("after pi's own /tree the line follows, and the dropped turn can still be undone", async () => {
  const { sandbox, terminal, say, choose, write } = await openChat(await connect(pi), ui);
  await say("Write one", write("a.txt", "one\n"));
  await say("Write two", write("b.txt", "two\n"));
  await terminal.submit("/tree");
  await terminal.waitFor("Session Tree");
  await terminal.type("Write two");
  await terminal.press("Enter");
  await choose("No summary", 0);
  await terminal.waitFor("Revert last turn · 1");
  await terminal.press(...ui.clear);
  await terminal.submit("/undo 2");
  await terminal.waitFor("Undid 2");
  expect([sandbox.read("a.txt"), sandbox.read("b.txt")]).toEqual(["one\n", undefined]);
});

test("the commands that only look work inside too, and a chat with no file can be rewound there", async () => {
  const { sandbox, model, write } = await connect(pi);
  model.script("Write one", write("a.txt", "one\n"));
  const commands = ["", "show 1", "diff", "status", "mark here", "what is this", "rewind 1 --yes"];
  const typed = commands.map((command) => `/takeback ${command}`);
  model.script("Look around");
  const { stderr } = await sandbox.run("pi", "-p", "--no-session", "Write one", ...typed, "Look around");
  for (const text of ["+one", 'Marked "here"', "Rewound to before 1"]) expect(stderr).toContain(text);
  expect(stderr).not.toContain("takeback failed");
  expect([sandbox.read("a.txt"), model.remembered]).toEqual([undefined, []]);
});

test("doctor says that a project must be trusted, until it is", async () => {
  const { sandbox } = await connect(pi);
  await sandbox.succeed("takeback", "init", "pi", "--project");
  expect(await sandbox.run("takeback", "doctor")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("not trusted"),
  });
  const terminal = await Terminal.open(sandbox, "pi");
  await terminal.waitFor(/Trust/);
  await terminal.press("Enter");
  await terminal.waitFor(ui.ready);
  expect(await sandbox.succeed("takeback", "doctor")).toContain("the project is trusted");
});
