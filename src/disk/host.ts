// Where this process finds itself. It is a service so that tests, and a resident serving a hook, can say otherwise.
import * as Os from "node:os";
import * as Path from "node:path";
import * as Context from "effect/Context";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface HostService {
  readonly env: Environment;
  readonly userHome: string;
  /** The store and the settings. */
  readonly store: string;
}

export const makeHost = (env: Environment): HostService => {
  const userHome = (process.platform === "win32" ? env.USERPROFILE : env.HOME) || Os.homedir();
  const stateFolder =
    process.platform === "win32"
      ? env.LOCALAPPDATA || Path.join(userHome, "AppData", "Local")
      : process.platform === "darwin"
        ? Path.join(userHome, "Library", "Application Support")
        : env.XDG_STATE_HOME || Path.join(userHome, ".local", "state");
  return { env, userHome, store: Path.resolve(env.TAKEBACK_HOME || Path.join(stateFolder, "takeback")) };
};

export class Host extends Context.Tag("takeback/Host")<Host, HostService>() {}
