import * as Fs from "node:fs";
import * as Path from "node:path";
import * as Effect from "effect/Effect";
import { describe, expect, test } from "vitest";
import { chat } from "../../src/agents/pi/chat.js";
import { agent } from "../../src/agents/pi/index.js";
import { setup } from "../../src/agents/pi/setup.js";
import { world } from "../support/world.js";
import { scratchHome } from "./scratch-home.js";

describe("tools", () => {
  const stepOf = async (tool: string, input: unknown) => {
    const payload = { event: "before-tool", chat: "c", cwd: "/project", call: "1", tool, input };
    return (await scratchHome({ HOME: "/home/dev" }).run(agent.decode(payload))).events;
  };

  test.each([
    ["src/a.ts", "src/a.ts"],
    ["@src/a.ts", "src/a.ts"],
    ["@~/notes.md", "/home/dev/notes.md"],
    ["~notes.md", "~notes.md"],
    ["no\u00a0break.txt", "no break.txt"],
    ["file:///project/a%20b.txt", "/project/a b.txt"],
  ])("the path %s means %s, as it does to pi", async (path, meant) => {
    expect(await stepOf("edit", { path })).toMatchObject([{ paths: [meant] }]);
  });

  test.each([
    ["bash", { command: "make" }],
    ["deploy", { path: "a.txt" }],
    ["write", { file: "a.txt" }],
    ["write", { path: "file://elsewhere/a%2fb" }],
    ["write", null],
  ])("%s with %j is a shell step", async (tool, input) => {
    expect(await stepOf(tool, input)).toMatchObject([{ _tag: "BeforeTool", paths: undefined }]);
  });
});

describe("a chat moved from the command line", () => {
  const HEADER = { type: "session", version: 3, id: "old", cwd: "/project" };
  const said = (id: string, parentId: string | null, role: string, timestamp: number) => ({
    type: "message",
    id,
    parentId,
    message: { role, content: id, timestamp },
  });
  const ENTRIES = [
    { type: "model_change", id: "model", parentId: null },
    said("first", "model", "user", 1),
    said("answer", "first", "assistant", 2),
    said("abandoned", "answer", "user", 3),
    said("second", "answer", "user", 4),
    { type: "compaction", id: "summary", parentId: "second", firstKeptEntryId: "second" },
    said("third", "summary", "user", 5),
  ];

  const start = (rows: object[] = [HEADER, ...ENTRIES]) => {
    const home = scratchHome();
    const text = `${rows.map((row) => JSON.stringify(row)).join("\n")}\n{"type":"mess`;
    const transcript = home.write("sessions/then_old.jsonl", text);
    const cut = (ref: string) => ({
      root: "/project",
      chat: { id: "old", transcript },
      at: { turn: 1, chat: "old", ref, prompt: "" },
      later: [],
    });
    return { ...home, text, transcript, cut };
  };

  test.each([
    ["behind a compaction, without its summary", "4", ["model", "first", "answer"]],
    ["after a compaction, with it", "5", ["model", "first", "answer", "second", "summary"]],
  ])("is a new file, cut %s", async (_name, ref, ids) => {
    const { run, cut, text, transcript } = start();
    const made = (await run(chat.prepare(cut(ref))))!;
    const [header, ...entries] = Fs.readFileSync(made.transcript!, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(header).toMatchObject({ ...HEADER, id: made.id, parentSession: transcript });
    expect(entries).toEqual(ENTRIES.filter(({ id }) => ids.includes(id)));
    expect(Path.dirname(made.transcript!)).toBe(Path.dirname(transcript));
    expect(Fs.readFileSync(transcript, "utf8")).toBe(text);
  });

  test("is no chat at all before the first prompt", async () => {
    const { run, cut } = start();
    expect(chat.resume(await run(chat.prepare(cut("1"))))).toBe("pi");
  });

  test.each([
    ["a newer format", [{ ...HEADER, version: 4 }, ...ENTRIES], "format"],
    ["a missing entry", [HEADER, ...ENTRIES.slice(1)], "damaged"],
    ["a loop", [HEADER, { id: "model", parentId: "answer" }, ...ENTRIES.slice(1)], "damaged"],
    ["a missing prompt", [HEADER, ...ENTRIES.slice(0, 4)], "no longer"],
  ])("is refused for %s", async (_name, rows, reason) => {
    const { run, cut } = start(rows);
    expect(await run(Effect.flip(chat.check(cut("4"))))).toMatchObject({ reason: expect.stringContaining(reason) });
  });
});

test("init follows PI_CODING_AGENT_DIR, and leaves another's extension of the same name alone", async () => {
  const { write, run, path } = scratchHome({ PI_CODING_AGENT_DIR: "~/elsewhere" });
  write("dist/plugins/pi.js", "");
  const file = write("elsewhere/extensions/takeback.js", "// mine");
  const target = { project: undefined, node: process.execPath, script: path("dist/takeback.cjs") };
  expect(await run(Effect.flip(setup.install(target)))).toMatchObject({ _tag: "BadSettings", file });
  expect(await run(setup.uninstall(target))).toEqual([]);
});

test("uninstall leaves a project nothing that pi would ask to trust", () => {
  const w = world();
  w.cli(["init", "pi", "--project"]);
  expect(w.exists(".pi/extensions")).toBe(true);
  w.cli(["uninstall", "pi", "--project"]);
  expect(w.exists(".pi/extensions")).toBe(false);
});
