// The entry point of `takeback hook`. It has a bundle of its own, and never loads the command line.
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { makeHookHandler, type RunTyped } from "../api/hook.js";
import { machineLayer } from "../api/recording-layer.js";
import { Script } from "../api/upkeep/schedule.js";
import { parseJson } from "../store/lines.js";
import { readPayload, readPayloadLines, writeReply } from "./input.js";

const hasText = (value: unknown): value is { text: string } => Schema.is(Schema.Struct({ text: Schema.String }))(value);

/** A command typed into a chat is run like any plugin's: as a client of the command and its JSON. */
const typedRunner =
  (script: string): RunTyped =>
  (agent, { chat, cwd, args }) =>
    Effect.async((resume) => {
      const argv = [script, `--chat=${chat}`, `--cwd=${cwd}`, `--inside=${agent}`, "--json", ...args];
      process
        .getBuiltinModule("node:child_process")
        .execFile(process.execPath, argv, { maxBuffer: Infinity }, (_, stdout) => {
          const result = parseJson(stdout);
          resume(
            Effect.succeed(
              hasText(result) ? result.text : "takeback did not answer. Run takeback status in a terminal.",
            ),
          );
        });
    });

export const start = ({
  argv,
  script,
}: {
  readonly argv: ReadonlyArray<string>;
  readonly script: string;
}): Promise<void> =>
  Effect.gen(function* () {
    const agent = argv.slice(1).find((word) => !word.startsWith("-")) ?? "";
    const handle = yield* makeHookHandler(typedRunner(script));
    if (!argv.includes("--stream"))
      return writeReply(yield* handle({ agent, input: readPayload(), sentAt: performance.timeOrigin }));

    const payloads = readPayloadLines();
    for (let next; !(next = yield* Effect.promise(() => payloads.next())).done;)
      writeReply(`${yield* handle({ agent, input: next.value, sentAt: Date.now() })}\n`);
  }).pipe(
    Effect.scoped,
    Effect.provideService(Script, script),
    Effect.provide(machineLayer(process.env)),
    Effect.runPromise,
  );
