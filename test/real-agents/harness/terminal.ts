// An agent's real terminal interface, driven through a tmux server of the test's own.
import * as Fs from "node:fs";
import * as Path from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Sandbox } from "./sandbox.js";

/** Retries `check` until it stops throwing. TAKEBACK_TEST_PATIENCE_MS makes a test under repair fail sooner. */
export const eventually = <A>(check: () => A | Promise<A>): Promise<A> =>
  vi.waitFor(check, { timeout: Number(process.env.TAKEBACK_TEST_PATIENCE_MS ?? 90_000), interval: 100 });

/** A process that has ended has no working folder, even before it is reaped. */
const isRunning = (pid: string): boolean => Fs.existsSync(`/proc/${pid}/cwd`);

let terminals = 0;

export class Terminal {
  readonly #sandbox: Sandbox;
  readonly #socket: string;

  private constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.#socket = Path.join(sandbox.base, `tmux-${++terminals}`);
  }

  /** Runs a shell command line in the project. The screen stays readable after it exits. */
  static async open(sandbox: Sandbox, commandLine: string): Promise<Terminal> {
    const terminal = new Terminal(sandbox);
    onTestFinished(() => terminal.close());
    const start = ["new-session", "-d", "-x", "160", "-y", "100", "-c", sandbox.project, commandLine];
    await terminal.#tmux("-u", "-f", "/dev/null", "set", "-g", "remain-on-exit", "on", ";", ...start);
    return terminal;
  }

  screen(): Promise<string> {
    return this.#tmux("capture-pane", "-p", "-J");
  }

  /** Waits until the screen shows `wanted`, and gives the screen. */
  waitFor(wanted: string | RegExp): Promise<string> {
    return this.#until(`show ${wanted}`, (screen) =>
      typeof wanted === "string" ? screen.includes(wanted) : wanted.test(screen),
    );
  }

  /** Keys by their tmux names: Enter, Escape, Down, C-c, M-z. */
  async press(...keys: string[]): Promise<void> {
    await this.#tmux("send-keys", ...keys);
  }

  /** Types `text` and waits for it to appear. */
  async type(text: string): Promise<void> {
    const times = (screen: string) => screen.split(text).length;
    const before = await this.screen();
    await this.#tmux("send-keys", "-l", "--", text);
    await this.#until(`echo ${text}`, (screen) => screen !== before && times(screen) > 1);
  }

  /** Types a line and sends it. */
  async submit(text: string): Promise<void> {
    await this.type(text);
    // Agents take an Enter that comes hard on the heels of other keys for part of a paste, and show no sign of when that ends.
    await new Promise((resolve) => setTimeout(resolve, 300));
    await this.press("Enter");
  }

  /** Clicks the last place where the screen shows `text`. */
  async click(text: string): Promise<void> {
    await this.waitFor(text);
    const rows = (await this.#tmux("capture-pane", "-p")).split("\n");
    const row = rows.findLastIndex((line) => line.includes(text));
    const place = `0;${rows[row]!.indexOf(text) + 2};${row + 1}`;
    await this.#tmux("send-keys", "-l", `\x1b[<${place}M\x1b[<${place}m`);
  }

  /** Waits for the program to end by itself. */
  async exited(): Promise<void> {
    await this.waitFor("Pane is dead");
  }

  /** Waits for the program too: an agent still runs hooks, and writes files, as it hangs up. */
  async close(): Promise<void> {
    const { stdout } = await this.#sandbox.run(
      "tmux",
      "-S",
      this.#socket,
      "display",
      "-p",
      "#{pane_pid}",
      ";",
      "kill-server",
    );
    await eventually(() => {
      if (stdout.trim() && isRunning(stdout.trim())) throw new Error("The program outlived its terminal.");
    });
  }

  #tmux(...args: string[]): Promise<string> {
    return this.#sandbox.succeed("tmux", "-S", this.#socket, ...args);
  }

  #until(what: string, holds: (screen: string) => boolean): Promise<string> {
    return eventually(async () => {
      const screen = await this.screen();
      if (!holds(screen)) throw new Error(`The screen did not ${what}:\n${screen.replace(/\s*\n\s*\n/g, "\n")}`);
      return screen;
    });
  }
}
