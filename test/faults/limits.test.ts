// Input past a limit is refused in words, and the agent carries on.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import * as Limits from "../../src/model/limits.js";
import { intercept } from "./support/seam.js";
import { sealedWorld } from "./support/trial.js";

test("a payload over the limit is drained and refused", () => {
  const input = Buffer.alloc(Limits.MAX_PAYLOAD_MB * 1024 * 1024 + 1, " ");
  const { status, stdout } = sealedWorld().cli(["hook", "generic"], { input });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining("over 64 MB") });
});

test("a payload is refused for its nesting, and not for brackets in its text", () => {
  const w = sealedWorld();
  const send = (more: string) =>
    w.cli(["hook", "generic"], {
      input: `{"event":"turn-end","chat":"c","cwd":${JSON.stringify(w.root)},"more":${more}}`,
    }).stdout;
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
  expect(send(nested(Limits.MAX_JSON_DEPTH - 1))).toBe("");
  expect(send(JSON.stringify(["\\", `"${nested(5000)}`]))).toBe("");
  expect(send(nested(Limits.MAX_JSON_DEPTH))).toContain("nested more than 1000 deep");
});

test.each([
  ["more than 10000 paths", { paths: Array.from({ length: Limits.MAX_STEP_PATHS + 1 }, (_, n) => `${n}`) }],
  ["a path of more than 4096 characters", { paths: ["a/".repeat(500_000)] }],
  ["a path with a NUL", { paths: ["a\0b"] }],
  ["an id of more than 1024 characters", { tool: "t".repeat(Limits.MAX_ID_LENGTH + 1) }],
])("a step with %s is refused, and its turn names the gap", async (words, fields) => {
  const w = sealedWorld();
  const send = (event: string, more = {}) => w.hook("generic", { event, chat: "c", cwd: w.root, call: "1", ...more });
  await send("prompt", { prompt: "work" });
  expect(await send("before-tool", fields)).toContain(words);
  await send("after-tool");
  await send("turn-end");
  expect((await w.undo({ target: "1" })).text).toContain("is not covered");
});

test("a file over maxFileMB is named, and never read", async () => {
  const w = sealedWorld({ huge: "" });
  fs.truncateSync(w.path("huge"), 8 * 1024 ** 3);
  w.syscalls = intercept((call, proceed) =>
    call.name === "read" && call.path === w.path("huge") ? expect.fail() : proceed(),
  );
  await w.chat().turn("rm huge");
  expect((await w.undo()).text).toContain("huge (too large)");
});

test("a folder that takes the scan past its number of files is named, and the rest is covered", async () => {
  const w = sealedWorld({ "a.txt": "mine\n", "crowd/b.txt": "mine\n" });
  const crowd = Array.from({ length: Limits.MAX_SCANNED_PATHS }, () => "b.txt");
  w.syscalls = intercept((call, proceed) =>
    call.name === "readdir" && call.path === w.path("crowd") ? crowd : proceed(),
  );
  const chat = w.chat();
  await chat.prompt();
  expect((await chat.shell("echo agent > a.txt")).said).toContain("more than 1000000 files");
  await chat.end();
  expect(await w.undo()).toMatchObject({
    actions: { "a.txt": "restore" },
    text: expect.stringContaining("not covered: crowd"),
  });
});

test("folders are scanned down to the limit, and the one past it is named", async () => {
  const deepest = "d/".repeat(Limits.MAX_SCANNED_DEPTH);
  const w = sealedWorld({ [`${deepest}a.txt`]: "mine\n", [`${deepest}past/b.txt`]: "mine\n" });
  await w.chat().turn("find . -name '*.txt' -delete");
  const { actions, text } = await w.undo();
  expect(actions).toEqual({ [`${deepest}a.txt`]: "restore" });
  expect(text).toContain(`not covered: ${deepest}past`);
});

test.each([".takebackignore", "../store/settings.json"])("%s over its limit is refused by name", async (name) => {
  const w = sealedWorld({ [name]: "" });
  fs.truncateSync(w.path(name), 8 * 1024 ** 3);
  expect(await w.chat().prompt()).toContain(`${path.basename(name)} (EFBIG)`);
});
