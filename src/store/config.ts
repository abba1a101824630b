// Settings, user-wide and per project. Both live in the store, so nothing in a cloned repository can set one.
import * as Path from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { applyEdits, modify } from "jsonc-parser";
import { attempt } from "../disk/attempt.js";
import { Disk } from "../disk/disk.js";
import { Host } from "../disk/host.js";
import { BadRequest, BadSettings } from "../model/errors.js";
import { lineAt, parseSettingsFile } from "../model/jsonc.js";
import { checkSetting, defaultSettings, isSettingKey, type SettingKey, type Settings } from "../model/settings.js";
import type { ProjectRef } from "./project.js";

export interface Loaded {
  readonly settings: Settings;
  readonly user: Partial<Settings>;
  readonly project: Partial<Settings>;
  /** What could not be used, and has its default instead. A hook warns and carries on; a command stops. */
  readonly problems: ReadonlyArray<BadSettings>;
}

const decode = (file: string, text: string, userWide: boolean) => {
  const parsed = parseSettingsFile(file, text);
  if (Either.isLeft(parsed)) return { values: {}, problems: [parsed.left] };
  const values: Partial<Settings> = {};
  const problems: Array<BadSettings> = [];
  // Keys that are not ours may be a later version's.
  for (const [key, value] of Object.entries(parsed.right)) {
    if (!isSettingKey(key) || (key === "diffTool" && !userWide)) continue;
    const checked = checkSetting(key, value);
    if (Either.isRight(checked)) Object.assign(values, checked.right);
    else problems.push(new BadSettings({ file, line: lineAt(text, text.indexOf(`"${key}"`)), problem: checked.left }));
  }
  return { values, problems };
};

export class Config extends Effect.Service<Config>()("takeback/Config", {
  effect: Effect.gen(function* () {
    const disk = yield* Disk;
    const { store } = yield* Host;
    const fileOf = (project: ProjectRef | undefined): string => Path.join(project?.folder ?? store, "settings.json");
    const read = (project: ProjectRef | undefined) =>
      decode(fileOf(project), disk.readText(fileOf(project)) ?? "", !project);

    const load = (project: ProjectRef | undefined) =>
      attempt((): Loaded => {
        const [user, own] = [read(undefined), project && read(project)];
        return {
          settings: { ...defaultSettings, ...user.values, ...own?.values },
          user: user.values,
          project: own?.values ?? {},
          problems: [...user.problems, ...(own?.problems ?? [])],
        };
      });

    /** For the project, or user-wide without one. `undefined` unsets the key. Comments and a link to the file stay. */
    const set = Effect.fn("Config.set")(function* (project: ProjectRef | undefined, key: SettingKey, value: unknown) {
      if (key === "diffTool" && project)
        return yield* new BadRequest({ problem: "diffTool is user-wide only", next: "Set it with --global" });
      const checked = checkSetting(key, value);
      if (value !== undefined && Either.isLeft(checked))
        return yield* new BadRequest({ problem: checked.left, next: "Nothing was changed" });
      const file = fileOf(project);
      const text = ((yield* attempt(() => disk.readText(file))) ?? "").replace(/^\uFEFF/, "");
      yield* parseSettingsFile(file, text);
      const before = text.trim() === "" ? "{}\n" : text;
      const formattingOptions = { insertSpaces: true, tabSize: 2 };
      const after = applyEdits(before, modify(before, [key], value, { formattingOptions }));
      yield* attempt(() => disk.replace(disk.resolve(file), after));
    });

    return { load, set } as const;
  }),
}) {}
