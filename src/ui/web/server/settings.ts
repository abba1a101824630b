// The calls behind the settings page.
import * as Effect from "effect/Effect";
import { explain } from "../../../model/errors.js";
import { defaultSettings, SETTING_HELP, settingKeys } from "../../../model/settings.js";
import { Config } from "../../../store/config.js";
import { Project } from "../../../store/project.js";
import type { Input, SettingsView } from "../protocol.js";

export const settingsCalls = Effect.gen(function* () {
  const [project, config] = [yield* Project, yield* Config];
  const view = Effect.map(config.load(project), (loaded): SettingsView => ({
    keys: settingKeys.map((key) => ({ key, about: SETTING_HELP[key].about })),
    defaults: defaultSettings,
    user: loaded.user,
    project: loaded.project,
    problems: loaded.problems.map(explain),
  }));
  return {
    settings: () => view,
    configure: ({ userWide, key, value }: Input<"configure">) =>
      Effect.andThen(config.set(userWide ? undefined : project, key, value), view),
  };
});
