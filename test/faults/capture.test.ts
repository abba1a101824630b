// A turn's hooks, with a fault at each of their system calls in turn. The agent carries on, and the user undoes.
import { describe, expect, test } from "vitest";
import type { World } from "../support/world.js";
import { crashEverywhere, crashKinds } from "./support/crashes.js";
import { failEverywhere, failureKinds } from "./support/failures.js";
import { differences, expectSoundStore, sealedWorld, tally } from "./support/trial.js";

/** A hook, which gives what it told the agent, and what the agent does once it has returned. */
interface Moment {
  readonly hook: () => Promise<string>;
  readonly work?: () => void;
}

const turnIn = (world: World): Array<Moment> => {
  const send =
    (event: string, fields = {}) =>
    () =>
      world.hook("generic", { event, chat: "c", cwd: world.root, ...fields });
  const shell = () => {
    world.write("src/scanned.txt", "agent\n");
    world.write("made.txt", "agent\n");
  };
  return [
    { hook: send("prompt", { prompt: "work" }) },
    { hook: send("before-tool", { call: "1", paths: ["named.txt"] }), work: () => world.write("named.txt", "agent\n") },
    { hook: send("after-tool", { call: "1" }) },
    { hook: send("before-tool", { call: "2" }), work: shell },
    { hook: send("after-tool", { call: "2" }) },
    { hook: send("turn-end") },
  ];
};

const play = async (moments: ReadonlyArray<Moment>): Promise<string> => {
  let said = "";
  for (const { hook, work } of moments) {
    said += await hook();
    work?.();
  }
  return said;
};

const STARTS = {
  /** The prompt makes the store, and the first scan a pack and the index. The other hooks are as in any turn. */
  "the first turn of a project": async () => {
    const filler = Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`filler${n}`, `${n}`]));
    return {
      world: sealedWorld({ ...filler, "named.txt": "mine\n", "src/scanned.txt": "mine too\n" }),
      turn: 1,
      hooks: [0, 3],
    };
  },
  /** The store holds older versions, which a failed capture must not pass off as the latest. */
  "a later turn": async () => {
    const world = sealedWorld({ "named.txt": "old\n", "src/scanned.txt": "old too\n" });
    await world.chat("earlier").turn("echo older > named.txt");
    world.write("named.txt", "mine\n");
    world.write("src/scanned.txt", "mine too\n");
    world.write("notes.txt", "mine alone\n");
    return { world, turn: 2, hooks: [0, 1, 2, 3, 4, 5] };
  },
};

describe.each(Object.entries(STARTS))("%s", (_, start) => {
  /** Tries each hook with `trial`, which calls `undo` when the agent is done, with all that the hooks said. */
  const eachHook = async (
    trial: (world: World, now: Moment, rest: Array<Moment>, undo: (said: string) => Promise<void>) => Promise<number>,
  ) => {
    const { world, turn, hooks } = await start();
    const mine = world.tree();
    const undo = async (said: string) => {
      const agents = world.tree();
      if (differences(mine, agents).length === 0) return;
      const [outcome] = await Promise.allSettled([world.rewind(`${turn}`, { force: true, onDivergence: "overwrite" })]);
      const now = world.tree();
      const left = differences(mine, now);
      expect(left.filter((name) => now[name] !== agents[name])).toEqual([]);
      expect(said).not.toContain("bug");
      // Work that does not go back must have been announced, or be named now.
      if (outcome.status === "rejected") return expect(said, JSON.stringify(outcome.reason)).toContain("warning");
      const { gaps, files, text } = outcome.value;
      if (gaps.length === 0 && !said.includes("warning"))
        expect(
          left.filter((name) => !files.some(({ path, action }) => path === name && action === "skip")),
          text,
        ).toEqual([]);
      await expectSoundStore(world);
    };
    const moments = turnIn(world);
    let points = 0;
    for (const [n, now] of moments.entries()) {
      if (hooks.includes(n)) points += await trial(world, now, moments.slice(n + 1), undo);
      await play([now]);
    }
    tally(points);
  };

  test.each(failureKinds)("whose hook meets %s is undone exactly, or the gap is named", (kind) =>
    eachHook((world, { hook, work }, rest, undo) =>
      failEverywhere(world, kind, hook, async (result) => {
        if (result.status === "rejected") throw result.reason;
        if (kind === "a short write") expect(result.value).toBe("");
        work?.();
        await undo(result.value + (await play(rest)));
      }),
    ),
  );

  test.each(crashKinds)("whose hook is cut off by %s is undone exactly, or the gap is named", (kind) =>
    eachHook((world, { hook, work }, rest, undo) =>
      crashEverywhere(world, kind, hook, async ({ returned }) => {
        // An agent outlives its hook, but not the power. What it wrote may reach the disk before anything else does.
        if (kind === "a kill" || returned) work?.();
        await undo(kind === "a kill" ? await play(rest) : "");
      }),
    ),
  );
});
