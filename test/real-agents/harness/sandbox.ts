// A scratch home and project with an environment of their own. It is cleared away when its test ends.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import * as Fs from "node:fs";
import * as Os from "node:os";
import * as Path from "node:path";
import { expect, onTestFinished } from "vitest";
import { linkPrograms } from "./programs.js";

export interface Run {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export class Sandbox {
  readonly base = Fs.realpathSync(Fs.mkdtempSync(Path.join(Os.tmpdir(), "tb-")));
  readonly home = Path.join(this.base, "home");
  readonly project = Path.join(this.base, "my project");
  /** All that a program started here inherits. Drivers add to it. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    PATH: `${this.base}/bin:/usr/bin:/bin`,
    TMPDIR: Path.join(this.base, "tmp"),
    TAKEBACK_HOME: Path.join(this.base, "store"),
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    TERM: "xterm-256color",
    DO_NOT_TRACK: "1",
  };
  readonly #running = new Set<ChildProcessWithoutNullStreams>();

  private constructor() {
    for (const folder of ["home", "my project", "tmp", "bin"]) Fs.mkdirSync(Path.join(this.base, folder));
    linkPrograms(Path.join(this.base, "bin"));
  }

  static async open(): Promise<Sandbox> {
    if (Object.keys(Os.networkInterfaces()).join() !== "lo")
      throw new Error("Real agents run only where there is no network: use npm run test:agents.");
    const sandbox = new Sandbox();
    onTestFinished(() => sandbox.#close());
    if (process.env.TAKEBACK_TEST_RESIDENT === "false")
      await sandbox.succeed("takeback", "config", "set", "--global", "resident", "false");
    return sandbox;
  }

  /** Names are relative to the project, or to the home folder after `~/`. */
  path(name: string): string {
    return name.startsWith("~/") ? Path.join(this.home, name.slice(2)) : Path.resolve(this.project, name);
  }

  read(name: string): string | undefined {
    return Fs.existsSync(this.path(name)) ? Fs.readFileSync(this.path(name), "utf8") : undefined;
  }

  /** An object is written as JSON. */
  write(name: string, content: string | object): void {
    Fs.mkdirSync(Path.dirname(this.path(name)), { recursive: true });
    Fs.writeFileSync(this.path(name), typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
  }

  /** Starts a program in the project. Its process group is ended with the test, if it still runs. */
  spawn(program: string, ...args: string[]): ChildProcessWithoutNullStreams {
    const child = spawn(program, args, { cwd: this.project, env: this.env, detached: true });
    if (child.pid !== undefined) this.#running.add(child);
    return child.once("exit", () => this.#running.delete(child));
  }

  async run(program: string, ...args: string[]): Promise<Run> {
    const child = this.spawn(program, ...args);
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"] as const)
      child[stream].setEncoding("utf8").on("data", (text: string) => (output[stream] += text));
    child.stdin.end();
    const [status] = await once(child, "close");
    return { status, ...output };
  }

  /** Runs a program that must exit 0, and gives what it printed. */
  async succeed(program: string, ...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run(program, ...args);
    expect(status, `${program} ${args.join(" ")}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  /** Runs a takeback command that must succeed, and gives its JSON. */
  async takeback(command: string, ...args: Array<string | number>) {
    return JSON.parse(await this.succeed("takeback", command, "--json", ...args.map(String)));
  }

  async #close(): Promise<void> {
    for (const child of this.#running) process.kill(-child.pid!, "SIGKILL");
    await this.run("sh", "-c", "takeback stop");
    Fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 10 });
  }
}
