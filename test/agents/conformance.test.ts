// What every registered agent must do, whatever its dialect. A new agent needs only an entry in dialects.ts.
import * as Fs from "node:fs";
import * as Path from "node:path";
import { describe, expect, test } from "vitest";
import { agents } from "../../src/agents/registry.js";
import { BIN, lines, world } from "../support/world.js";
import { type Call, dialects } from "./dialects.js";

const registered = await Promise.all([...agents].map(async ([name, load]) => ({ name, ...(await load()) })));

test("every agent has a dialect", () => {
  expect(Object.keys(dialects).sort()).toEqual([...agents.keys()].sort());
});

describe.each(registered)("$name", ({ name, agent }) => {
  const dialect = dialects[name]!;

  /** A chat in a new project. Each of its events is delivered `times` times. */
  const start = (files = {}, times = 1) => {
    const w = world(files);
    const at = { chat: "chat-1", cwd: w.root, turn: 0 };
    let calls = 0;
    const send = async (payload: unknown) => {
      const reply = await w.hook(name, payload);
      for (let n = 1; n < times; n++) await w.hook(name, payload);
      return reply === "" ? {} : dialect.hear(JSON.parse(reply));
    };
    const prompt = (text = "work") => send(dialect.prompt({ ...at, turn: ++at.turn }, text));
    const open = async (call: Call) => {
      const id = `call-${++calls}`;
      await send(dialect.before(at, id, call));
      return () => send(dialect.after(at, id, call));
    };
    const step = async (call: Call, work: () => unknown) => {
      const close = await open(call);
      work();
      await close();
    };
    const write = (file: string, text: string) => step(dialect.edit(w.path(file)), () => w.write(file, text));
    const shell = (command: string) => step(dialect.shell(command), () => w.sh(command));
    return { w, at, send, prompt, open, step, write, shell, end: () => send(dialect.end(at)) };
  };

  test.each([1, 2])("a turn of edits and commands, each event heard %i times, is undone and redone", async (times) => {
    const { w, prompt, write, shell, end } = start({ "a.txt": "a", "doomed.bin": Buffer.of(0, 255) }, times);
    const before = w.tree();
    await prompt("fix the parser");
    await write("a.txt", "changed");
    await write("new folder/ü b.txt", "new");
    await shell("rm doomed.bin; echo made > made.txt");
    await end();
    const after = w.tree();

    expect((await w.log()).turns).toMatchObject([{ turn: 1, agent: name, chat: "chat-1", label: "fix the parser" }]);
    expect((await w.show("1")).steps).toHaveLength(3);
    await w.undo();
    expect(w.tree()).toEqual(before);
    await w.redo();
    expect(w.tree()).toEqual(after);
  });

  test("a relative path is taken from where the agent is", async () => {
    const { w, at, prompt, step, end } = start({ "src/a.txt": "a", "a.txt": "other" });
    w.configure({ capture: "edits" });
    await prompt();
    at.cwd = w.path("src");
    await step(dialect.edit("a.txt"), () => w.write("src/a.txt", "changed"));
    await end();
    expect((await w.undo()).actions).toEqual({ "src/a.txt": "restore" });
  });

  test("an unknown tool may have written anything", async () => {
    const { w, prompt, step, end } = start({ "a.txt": "a" });
    await prompt();
    await step(["mcp__deploy__run", { target: "all" }], () => w.write("a.txt", "changed"));
    await end();
    expect((await w.undo()).actions).toEqual({ "a.txt": "restore" });
  });

  test.runIf(dialect.read)("what a person saves while the agent reads stays theirs", async () => {
    const { w, prompt, step, write, end } = start({ "mine.txt": "mine" });
    await prompt();
    await step(dialect.read!(w.path("mine.txt")), () => w.write("mine.txt", "edited"));
    await write("a.txt", "a");
    await end();
    expect((await w.undo()).actions).toEqual({ "a.txt": "delete" });
  });

  test("a hand edit needs a decision, and survives a merge", async () => {
    const { w, prompt, write, end } = start({ "a.txt": lines() });
    await prompt();
    await write("a.txt", lines({ 2: "agent" }));
    await end();
    w.write("a.txt", lines({ 2: "agent", 30: "mine" }));
    expect((await w.undo()).status).toBe("needs-decision");
    await w.undo({ onDivergence: "merge" });
    expect(w.read("a.txt")).toBe(lines({ 30: "mine" }));
  });

  test("a step whose end never comes can still be taken back, but not while its turn runs", async () => {
    const { w, prompt, open, end } = start({ "a.txt": "a" });
    await prompt();
    await open(dialect.edit(w.path("a.txt")));
    w.write("a.txt", "changed");
    expect((await w.undo({ onDivergence: "overwrite" })).status).toBe("busy");
    await end();
    await w.undo({ onDivergence: "overwrite" });
    expect(w.read("a.txt")).toBe("a");
  });

  test("files that the agent's own rewind put back are not reversed twice", async () => {
    const { w, prompt, write, end } = start({ "a.txt": "zero" });
    for (const text of ["one", "two"]) {
      await prompt(text);
      await write("a.txt", text);
      await end();
    }
    w.write("a.txt", "one");
    expect((await w.undo({ target: "2" })).actions).toEqual({});
    expect(w.read("a.txt")).toBe("one");
  });

  test("the user hears of a turn's end, and the model hears once of an undo", async () => {
    const { w, prompt, write, end } = start();
    expect(await prompt("first")).toEqual({});
    await write("a.txt", "a");
    expect(await end()).toEqual({ user: dialect.announces ? `Turn 1 · 1 file · ${agent.command} undo` : undefined });
    await w.undo();
    expect(await prompt("second")).toEqual({ model: expect.stringContaining("a.txt") });
    expect(await end()).toEqual({});
    expect(await prompt("third")).toEqual({});
  });

  test("a prompt that only starts like a command is a turn", async () => {
    const { w, prompt } = start();
    expect(await prompt("takeback undo is broken, please fix it")).toEqual({});
    expect((await w.log()).turns).toHaveLength(1);
  });

  test.runIf(dialect.unknownEvent)("an unknown event is passed over in silence", async () => {
    const { w, at } = start();
    expect(await w.hook(name, dialect.unknownEvent!(at))).toBe("");
  });

  test("nonsense and a broken store exit 0, with a warning for the user alone", () => {
    const { w, at } = start();
    const hook = (input: string) => {
      const { status, stdout, stderr } = w.cli(["hook", name], { input });
      expect([status, stderr]).toEqual([0, ""]);
      return dialect.hear(JSON.parse(stdout));
    };
    expect(hook("\0not json")).toEqual({ user: expect.stringContaining("not understood") });
    w.write(Path.join(w.store, "projects"), "a file in the way");
    const step = dialect.before(at, "call-1", dialect.edit(w.path("a.txt")));
    expect(hook(JSON.stringify(step))).toEqual({ user: expect.stringContaining("not recorded") });
  });

  test.runIf(agent.chat)("a chat that cannot be found stops a rewind before any file changes", async () => {
    const { w, prompt, write, end } = start();
    w.env.PATH = w.path("no programs");
    await prompt();
    await write("a.txt", "a");
    await end();
    expect(w.json("rewind", 1, "--yes")).toMatchObject({ exit: 1, text: expect.stringContaining("--only files") });
    expect(w.exists("a.txt")).toBe(true);
    expect(w.json("rewind", 1, "--yes", "--only", "files").exit).toBe(0);
    expect(w.exists("a.txt")).toBe(false);
  });

  describe.runIf(agent.setup).each([[[]], [["--project"]]])("init %j", (flags: string[]) => {
    const filesIn = (folder: string) =>
      Fs.readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => Fs.readFileSync(Path.join(parentPath, name), "utf8"));

    test("writes where it should, once, and uninstall takes it all away", () => {
      const w = world();
      w.env.PATH = w.path("no programs");
      const [written, spared] = flags.length > 0 ? [w.root, w.home] : [w.home, w.root];
      const findings = () => w.json("doctor").sections.find(({ title }) => title === agent.title)?.findings ?? [];

      expect(w.json("init", name, ...flags, "--dry-run").agents[0].files).not.toEqual([]);
      expect(filesIn(written)).toEqual([]);
      expect(w.json("init", name, ...flags).exit).toBe(0);
      expect(filesIn(spared)).toEqual([]);
      expect(w.json("init", name, ...flags).agents[0].files).toEqual([]);
      expect(findings()).toContainEqual({ ok: true, text: expect.stringContaining("installed") });
      if (flags.length > 0)
        for (const local of [w.base, BIN, process.execPath]) expect(filesIn(written).join()).not.toContain(local);

      expect(w.json("uninstall", name, ...flags).exit).toBe(0);
      expect(filesIn(written)).toEqual([]);
    });
  });
});
