// What a version says about a stored history, in a form that a later version's can be compared with.
import { execFileSync } from "node:child_process";

/** A digest of every entry's name, kind, mode and content. */
export const listing = (root) =>
  execFileSync(
    "bash",
    [
      "-ec",
      "{ find . -mindepth 1 -printf '%p %y %m %l\\n'; find . -type f -exec sha1sum {} +; } | LC_ALL=C sort | sha1sum",
    ],
    {
      cwd: root,
      encoding: "utf8",
    },
  ).slice(0, 40);

export const answersOf = async (takeback, open) => {
  // Wording may change from one version to the next.
  const json = (...args) =>
    JSON.parse(takeback([...args, "--json"]).stdout, (key, value) => (key === "text" ? undefined : value));
  const log = json("log", "--all");
  const project = await open();
  const chats = [...new Set(log.turns.map(({ chat }) => chat))];
  const messages = await Promise.all(chats.map((id) => project.chat(id).messages()));
  await project.close();
  return {
    log,
    messages,
    held: chats.map((id) => json("log", "--chat", id).turns.map(({ turn }) => turn)),
    steps: log.turns.map(({ turn }) => json("show", `${turn}`)).map(({ prompt, steps }) => ({ prompt, steps })),
    diffs: log.turns.map(({ turn }) => json("diff", `${turn}`, "--stat").files),
    settings: json("config", "list").settings,
  };
};
