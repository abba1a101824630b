// The terminal, taken over whole for as long as a scope lasts, and given back however the process ends.
import { createInterface, emitKeypressEvents } from "node:readline";
import * as Effect from "effect/Effect";
import * as Queue from "effect/Queue";
import type { Key } from "./state.js";
import type { Size } from "./view.js";

/** The alternate screen, with no cursor and no wrapping. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";
/** How long an Esc waits to see whether it begins another key's sequence. */
const ESCAPE_MS = 50;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const openScreen = Effect.gen(function* () {
  const { stdin, stdout } = process;
  const keys = yield* Queue.unbounded<Key>();
  const onKey = (_: unknown, key: Key) => keys.unsafeOffer(key);
  const onResize = () => keys.unsafeOffer({});
  const onEnd = () => keys.unsafeOffer({ name: "escape" });
  const onSignal = (signal: NodeJS.Signals) => {
    close();
    process.kill(process.pid, signal);
  };

  const open = (): void => {
    // Node takes the time-out only from an interface.
    const settings = createInterface({ input: stdin, terminal: false, escapeCodeTimeout: ESCAPE_MS });
    emitKeypressEvents(stdin, settings);
    settings.close();
    stdin.setRawMode(true).on("keypress", onKey).on("end", onEnd).resume();
    stdout.on("resize", onResize).write(ENTER);
    for (const signal of SIGNALS) process.on(signal, onSignal);
  };

  const close = (): void => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
    stdout.off("resize", onResize).write(LEAVE);
    stdin.off("keypress", onKey).off("end", onEnd).setRawMode(false).pause();
  };

  yield* Effect.acquireRelease(Effect.sync(open), () => Effect.sync(close));
  return {
    /** A change of size arrives as a key with no name. */
    keys,
    size: (): Size => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 }),
    draw: (lines: ReadonlyArray<string>): void =>
      void stdout.write(lines.map((line, n) => `\x1b[${n + 1}H\x1b[K${line}`).join("")),
  };
});
