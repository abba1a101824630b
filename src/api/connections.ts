// Connecting agents: what `init`, `uninstall` and `doctor` do with each agent's setup.
import * as Path from "node:path";
import * as Effect from "effect/Effect";
import type { FileEdit, Finding, Setup, SetupTarget } from "../agents/agent.js";
import { agents } from "../agents/registry.js";
import { attempt, tolerate } from "../disk/attempt.js";
import { Disk } from "../disk/disk.js";
import { BadRequest, explain } from "../model/errors.js";
import { printable } from "../model/text.js";

export interface Connectable {
  readonly name: string;
  readonly title: string;
  readonly setup: Setup;
}

export const connectable: Effect.Effect<Array<Connectable>> = Effect.promise(async () => {
  const loaded = Array.from(agents, async ([name, load]) => {
    const { agent } = await load();
    return agent.setup ? [{ name, title: agent.title, setup: await agent.setup() }] : [];
  });
  return (await Promise.all(loaded)).flat();
});

export const connectableNamed = Effect.fnUntraced(function* (names: ReadonlyArray<string>) {
  const all = yield* connectable;
  const unknown = names.find((name) => !all.some((agent) => agent.name === name));
  if (unknown === undefined) return all.filter(({ name }) => names.includes(name));
  const next = `Choose from ${all.map(({ name }) => name).join(", ")}`;
  return yield* new BadRequest({ problem: `takeback cannot connect an agent called "${printable(unknown)}"`, next });
});

/** The folders that removing a file may leave empty: its own, and above that a plugin's, which is named for takeback. */
const foldersOf = (file: string): Array<string> => {
  const folder = Path.dirname(file);
  return Path.dirname(folder).endsWith(Path.join("skills", "takeback")) ? [folder, Path.dirname(folder)] : [folder];
};

/** Settings are often links into a dotfiles folder, so the file behind the link is written, and keeps its mode. */
export const writeEdits = (edits: ReadonlyArray<FileEdit>) =>
  Effect.flatMap(Disk, (disk) =>
    attempt(() => {
      const behind = (path: string): string => {
        const link = disk.lstat(path)?.isSymbolicLink() && tolerate(["ENOENT"], () => disk.sys.realpath(path));
        if (link === undefined && disk.lstat(path))
          return behind(Path.resolve(disk.resolve(Path.dirname(path)), disk.sys.readlink(path).toString()));
        return link || path;
      };
      for (const { path, after } of edits) {
        const real = behind(path);
        if (after === undefined) {
          disk.remove(real);
          // Even an empty folder means something to an agent: pi asks whether to trust a project that has one.
          for (const folder of foldersOf(path)) tolerate("any", () => disk.sys.rmdir(folder));
          continue;
        }
        disk.makeFolder(Path.dirname(real), 0o755);
        disk.replace(real, after, { mode: (disk.lstat(real)?.mode ?? 0o644) & 0o777 });
      }
    }),
  );

export interface Connection {
  readonly agent: string;
  readonly title: string;
  readonly installed: boolean;
  /** Empty if it is not connected. */
  readonly findings: ReadonlyArray<Finding>;
}

export const checkConnections = (targets: ReadonlyArray<SetupTarget>) =>
  Effect.flatMap(
    connectable,
    Effect.forEach(({ name, title, setup }) =>
      Effect.all({ installed: setup.detect, found: Effect.forEach(targets, setup.check) }).pipe(
        Effect.map(({ installed, found }): Connection => ({ agent: name, title, installed, findings: found.flat() })),
        Effect.catchAll((failure) =>
          Effect.succeed<Connection>({
            agent: name,
            title,
            installed: true,
            findings: [{ ok: false, text: explain(failure) }],
          }),
        ),
      ),
    ),
  );
