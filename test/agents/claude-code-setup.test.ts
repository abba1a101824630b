// init, uninstall and doctor for Claude Code, through the built command.
import * as Fs from "node:fs";
import * as Path from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.js";

const withSettings = (text: string) => {
  const w = world();
  const file = Path.join(w.home, ".claude", "settings.json");
  Fs.mkdirSync(Path.dirname(file), { recursive: true });
  Fs.writeFileSync(file, text);
  return w;
};

test("uninstall leaves no folder of ours, and a file that the user put in the plugin stays", () => {
  const w = withSettings('{"model": "mine"}');
  const named = () =>
    Fs.readdirSync(w.home, { recursive: true, encoding: "utf8" }).filter((name) => /takeback/.test(name));
  w.cli(["init", "claude-code"]);
  expect(named()).toContain(".claude/skills/takeback/hooks/register.js");
  w.cli(["uninstall", "claude-code"]);
  expect(named()).toEqual([]);

  w.cli(["init", "claude-code"]);
  Fs.writeFileSync(Path.join(w.home, ".claude/skills/takeback/notes.txt"), "mine");
  expect(w.cli(["uninstall", "claude-code"]).status).toBe(0);
  expect(named()).toEqual([".claude/skills/takeback", ".claude/skills/takeback/notes.txt"]);
});

test.each([
  ['{"model": "mine"} // my note\n', "which is not strict JSON"],
  ['{"disableAllHooks": true}', "turns all hooks off"],
])("doctor says why Claude Code runs no hooks from %j", (settings, why) => {
  const w = withSettings(settings);
  w.cli(["init", "claude-code"]);
  expect(w.cli(["doctor"])).toMatchObject({ status: 1, stdout: expect.stringContaining(why) });
});

test("doctor accepts a BOM, as Claude Code does, and notices a plugin from another version", () => {
  const w = withSettings("\uFEFF{}");
  w.cli(["init", "claude-code"]);
  expect(w.cli(["doctor"]).status).toBe(0);
  Fs.appendFileSync(Path.join(w.home, ".claude/skills/takeback/hooks/register.js"), "// older\n");
  expect(w.cli(["doctor"]).stdout).toMatch(/register\.js is out of date[^]*takeback init claude-code/);
});
