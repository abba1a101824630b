// What must hold with every agent. Files are judged by their bytes, and chats by the model's next request.
import { expect, test } from "vitest";
import { connect, type Driver } from "./driver.js";

/** Longer than a label, so that a notice which quotes the label does not hold the whole prompt. */
const prompt = (name: string) =>
  `This is the ${name} prompt, which runs on past the end of any label, to its ${name} end`;
const FIRST = prompt("first");
const SECOND = prompt("second");

const poem = (first: string, last: string) => `${first}\ntwo\nthree\nfour\nfive\nsix\n${last}\n`;

export const sharedScenarios = (driver: Driver): void => {
  test("undo takes back edits and shell commands, keeps a hand edit, and tells the model", async () => {
    const { sandbox, model, turn, write, shell } = await connect(driver);
    sandbox.write("poem.txt", poem("one", "seven"));
    sandbox.write("doomed.txt", "precious\n");
    const files = () => ["poem.txt", "doomed.txt", "made.txt", "src/new.txt"].map((name) => sandbox.read(name));

    const chat = await turn(
      undefined,
      FIRST,
      shell("rm doomed.txt && echo made > made.txt"),
      write("src/new.txt", "new\n"),
      write("poem.txt", poem("AGENT", "seven")),
    );
    expect(files()).toEqual([poem("AGENT", "seven"), undefined, "made\n", "new\n"]);

    sandbox.write("poem.txt", poem("AGENT", "MINE"));
    const undecided = await sandbox.run("takeback", "undo", "--yes");
    expect(undecided.status).toBe(3);
    expect(undecided.stdout + undecided.stderr).toContain("poem.txt");
    expect(files()).toEqual([poem("AGENT", "MINE"), undefined, "made\n", "new\n"]);

    await sandbox.takeback("undo", "--yes", "--on-divergence", "merge");
    expect(files()).toEqual([poem("one", "MINE"), "precious\n", undefined, undefined]);

    await turn(chat, SECOND);
    expect(model.remembered).toEqual([FIRST]);
    expect(model.lastRequest.said).toContain("doomed.txt");
  });

  test("rewind takes files and chat back, and redo brings both forward", async () => {
    const { sandbox, model, turn, move, write, shell } = await connect(driver);
    const files = () => ["a.txt", "b.txt"].map((name) => sandbox.read(name));
    const chat = await turn(undefined, FIRST, write("a.txt", "one\n"));
    await turn(chat, SECOND, write("a.txt", "two\n"), shell("echo two > b.txt"));

    const rewound = await move(chat, "rewind", "2");
    expect(files()).toEqual(["one\n", undefined]);
    const current = await turn(rewound, "What do you remember after the rewind");
    expect(model.remembered).toEqual([FIRST]);
    expect(model.lastRequest.body).not.toContain(SECOND);

    const redone = await move(current, "redo");
    expect(files()).toEqual(["two\n", "two\n"]);
    await turn(redone, "What do you remember after the redo");
    expect(model.remembered).toEqual([FIRST, SECOND]);
  });

  test("fork starts a chat that inherits the earlier turns, and leaves the files and the original alone", async () => {
    const { sandbox, model, turn, move, write } = await connect(driver);
    const chat = await turn(undefined, FIRST, write("a.txt", "one\n"));
    await turn(chat, SECOND, write("b.txt", "two\n"));

    const fork = await turn(await move(chat, "fork", "2"), "What does the fork remember");
    expect(fork).not.toBe(chat);
    expect(model.remembered).toEqual([FIRST]);
    expect(model.lastRequest.body).not.toContain(SECOND);
    expect([sandbox.read("a.txt"), sandbox.read("b.txt")]).toEqual(["one\n", "two\n"]);
    const { turns } = await sandbox.takeback("log", "--chat", fork);
    expect(turns).toMatchObject([{ turn: 3 }, { turn: 1 }]);

    await turn(chat, "What does the original remember");
    expect(model.remembered).toEqual([FIRST, SECOND]);
  });
};
