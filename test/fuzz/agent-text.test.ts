import fc from "fast-check";
import { expect, test } from "vitest";
import { patchPaths } from "../../src/agents/patch-paths.js";
import { splitWords, typedCommand } from "../../src/agents/typed.js";
import { shellWord } from "../../src/model/text.js";
import { runs } from "./runs.js";

const awkward = fc.string({ unit: fc.constantFrom(...Array.from(`ab '"\\-*+:é\t`)) });

test("words that takeback quotes for the user to type come back the same", () => {
  fc.assert(
    fc.property(fc.array(awkward), (words) => {
      expect(splitWords(words.map(shellWord).join(" "))).toEqual(words);
    }),
    runs(),
  );
});

test("no sentence after a command's name is taken for a command", () => {
  const sentence = fc.array(fc.stringMatching(/^[a-z]{1,8}[,.?]?$/), { minLength: 2 });
  fc.assert(
    fc.property(fc.constantFrom("undo", "redo", "rewind", "mark", "help", "log"), sentence, (name, words) => {
      expect(typedCommand(`takeback ${name} ${words.join(" ")}`, "takeback")).toBeUndefined();
    }),
    runs(),
  );
});

test("a patch gives exactly the paths in its headers, whatever it adds", () => {
  const file = fc.record({
    header: fc.constantFrom("Add File", "Update File", "Delete File", "Move to"),
    path: awkward.map((text) => text.trim()).filter(Boolean),
    lines: fc.array(fc.oneof(awkward, fc.constant("*** Add File: decoy"))),
  });
  fc.assert(
    fc.property(fc.array(file), fc.constantFrom("\n", "\r\n"), (files, end) => {
      const lines = files.flatMap(({ header, path, lines }) => [
        `*** ${header}: ${path}`,
        ...lines.map((l) => `+${l}`),
      ]);
      expect(patchPaths(lines.join(end))).toEqual([...new Set(files.map(({ path }) => path))]);
    }),
    runs(),
  );
});
