// Codex's own terminal interface, with the background server that it starts by default.
import { expect, onTestFinished, test } from "vitest";
import { codex } from "./drivers/codex.js";
import { converse } from "./harness/conversation.js";
import { connect, type Driver } from "./harness/driver.js";
import { Terminal } from "./harness/terminal.js";

const start = async (driver: Driver = codex, flags = "") => {
  const agent = await connect(driver);
  onTestFinished(async () => {
    await agent.sandbox.run("codex", "app-server", "daemon", "stop");
  });
  const terminal = await Terminal.open(agent.sandbox, `codex ${flags}`);
  if (driver.afterInit) await terminal.waitFor("Ask Codex");
  return { ...agent, terminal, ...converse(agent, terminal, /esc to interrupt/i) };
};

test("the user trusts the hooks, and typed commands undo, warn, merge and redo without the model", async () => {
  const { sandbox, model, terminal, say, command, turns, write, shell } = await start({
    ...codex,
    afterInit: undefined,
  });
  await terminal.waitFor("Trust all and continue");
  await terminal.press("Down");
  await terminal.waitFor("› 2.");
  await terminal.press("Enter");
  await terminal.waitFor("Ask Codex");

  sandbox.write("a.txt", "1\n2\n3\n4\n5\n");
  await say("Change things", write("a.txt", "AGENT\n2\n3\n4\n5\n"), shell("echo made > made.txt"));
  await terminal.waitFor("Turn 1 · 2 files · takeback undo");
  sandbox.write("a.txt", "AGENT\n2\n3\n4\nMINE\n");

  await command("takeback undo", /a\.txt[^]*takeback undo .*--on-divergence/);
  expect(sandbox.read("made.txt")).toBe("made\n");
  await command("takeback undo --on-divergence merge", "Undid 1");
  expect([sandbox.read("a.txt"), sandbox.read("made.txt")]).toEqual(["1\n2\n3\n4\nMINE\n", undefined]);
  await command("takeback redo", "Redid");
  expect([sandbox.read("a.txt"), sandbox.read("made.txt")]).toEqual(["AGENT\n2\n3\n4\nMINE\n", "made\n"]);

  await say("takeback undo is a fine name");
  expect(model.lastRequest.body).not.toMatch(/--on-divergence|Turn 1 ·/);
  expect(await turns()).toEqual([2, 1]);
});

test("a typed rewind goes behind a compaction, and the old chat hears of it if it is carried on", async () => {
  const { sandbox, model, terminal, say, command, write } = await start();
  await say("First", write("a.txt", "one\n"));
  await say("Second", write("b.txt", "two\n"));
  await terminal.submit("/compact");
  await terminal.waitFor("Context compacted");
  await say("Third", write("c.txt", "three\n"));
  expect(model.remembered).toEqual([]);

  await command("takeback rewind 2", /takeback rewind 2 .*--yes/);
  expect(sandbox.read("b.txt")).toBe("two\n");
  const [, rewound] = await command("takeback rewind 2 --yes", /codex resume ([\w-]{36})/);
  expect(["a.txt", "b.txt", "c.txt"].map((name) => sandbox.read(name))).toEqual(["one\n", undefined, undefined]);

  await say("Carry on here");
  expect(model.lastRequest.said).toContain("b.txt");

  await terminal.submit(`/resume ${rewound}`);
  await terminal.waitFor("Thread forked from");
  await say("Go on there");
  expect(model.remembered).toEqual(["First"]);
});

test("turns line up after Codex's own rewind and fork", async () => {
  const { sandbox, model, terminal, say, command, turns, turn, move, write } = await start(codex, "--no-daemon");
  await say("First", write("a.txt", "one\n"));
  await say("Second", write("b.txt", "two\n"));
  await terminal.press("Escape");
  await terminal.waitFor(/esc again/i);
  await terminal.press("Escape");
  await terminal.waitFor("Browsing transcript");
  await terminal.press("Enter");
  await terminal.waitFor("Conversation reverted");
  await terminal.press("C-u");
  await say("Third", write("c.txt", "three\n"));
  expect(model.remembered).toEqual(["First"]);

  await terminal.submit("/fork");
  await terminal.waitFor("Fork created");
  await command("takeback undo", "Undid 3");
  await say("Fourth", write("d.txt", "four\n"));
  expect(await turns()).toEqual([4, 3, 1]);

  const [{ chat }] = (await sandbox.takeback("log")).turns;
  await turn(await move(chat, "rewind", "3"), "Fifth");
  expect(model.remembered).toEqual(["First"]);
  expect(["b.txt", "c.txt", "d.txt"].map((name) => sandbox.read(name))).toEqual(["two\n", undefined, undefined]);
});
