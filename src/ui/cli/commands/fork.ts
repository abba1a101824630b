// fork and mark: the two commands that add to the history and leave the files alone.
import * as Effect from "effect/Effect";
import { Restorer } from "../../../api/restorer.js";
import { printable, shellWord } from "../../../model/text.js";
import { Projects } from "../../../store/projects.js";
import { inProject, type Run, withProject } from "../command.js";

export const fork = inProject(({ args: [point = ""], flags, style }) =>
  Effect.gen(function* () {
    const made = yield* (yield* Restorer).fork(point, flags);
    const onward = made.chat?.resume
      ? `\nOpen it with: ${style.bold(printable(made.chat.resume))}`
      : made.chat?.id
        ? ` Its id is ${made.chat.id}.`
        : "";
    return {
      json: made,
      text: `Forked the chat before ${printable(point)}. The files and the original chat are as they were.${onward}`,
    };
  }),
);

export const mark: Run = ({ args: [name = ""], cwd, command }) =>
  Effect.gen(function* () {
    const project = yield* (yield* Projects).ensure(cwd);
    yield* withProject(
      project,
      Effect.flatMap(Restorer, (restorer) => restorer.mark(name)),
    );
    return { json: { mark: name }, text: `Marked "${name}" · ${command} rewind ${shellWord(name)} to come back` };
  });
