// Tells a takeback command typed into a chat from a prompt that only starts like one. "takeback undo 7" is ours;
// "takeback undo is broken, fix it" is the model's.

/** Splits one line as a shell would, expanding nothing. `undefined` if a quote is left open. */
export const splitWords = (line: string): Array<string> | undefined => {
  const words: Array<string> = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let at = 0; at < line.length; at++) {
    const character = line.charAt(at);
    // A backslash before anything else is itself, so that Windows paths need no quoting.
    const escapable = quote === undefined ? /[\s'"\\]/ : /["\\]/;
    if (character === "\\" && quote !== "'" && escapable.test(line.charAt(at + 1))) {
      word = (word ?? "") + line.charAt(++at);
    } else if (character === quote) {
      quote = undefined;
    } else if (quote === undefined && (character === '"' || character === "'")) {
      quote = character;
      word ??= "";
    } else if (quote === undefined && /\s/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      word = (word ?? "") + character;
    }
  }
  if (word !== undefined) words.push(word);
  return quote === undefined ? words : undefined;
};

type Shape = (word: string) => boolean;

// Functions, because every hook loads this file, and Unicode classes are slow to build.
const turnOrStep: Shape = (word) => /^\d+(\.\d+)?$/.test(word);
const anyName: Shape = (word) => /^[\p{L}\p{N}_]([\p{L}\p{N}_./-]*[\p{L}\p{N}_])?$/u.test(word);

/** The commands that make sense in a chat, each with the shape of the one argument that it may take. */
const COMMANDS: ReadonlyMap<string, Shape | undefined> = new Map<string, Shape | undefined>([
  ["undo", turnOrStep],
  ["redo", (word) => /^(?=.*\d)[\w-]+$/.test(word)],
  ["rewind", anyName],
  ["fork", turnOrStep],
  ["log", undefined],
  ["show", turnOrStep],
  ["diff", turnOrStep],
  ["status", undefined],
  ["mark", anyName],
  ["help", (word) => COMMANDS.has(word)],
]);

const TAKES_VALUE = new Set(["--on-divergence", "--decide", "--expect", "--only", "--since", "--limit"]);
const FLAG = /^--?[a-z][a-z-]*(=|$)/;

/** Checks the shape only. A mistyped flag still counts, so that the user is told of it and the model is not asked. */
const isCommand = (words: ReadonlyArray<string>): boolean => {
  const paths = words.indexOf("--");
  const [name, argument, ...extra] = (paths < 0 ? words : words.slice(0, paths)).filter(
    (word, at) => !FLAG.test(word) && !TAKES_VALUE.has(words[at - 1] ?? ""),
  );
  if (paths >= 0 && name !== "undo" && name !== "diff") return false;
  if (name === undefined) return true;
  if (!COMMANDS.has(name) || extra.length > 0) return false;
  return argument === undefined || (COMMANDS.get(name)?.(argument) ?? false);
};

/** The arguments of the command that `prompt` is, if it is one. `word` is what starts a command in this agent. */
export const typedCommand = (prompt: string, word: string): ReadonlyArray<string> | undefined => {
  const line = prompt.trim();
  if (!line.startsWith(word) || line.includes("\n")) return undefined;
  const [first, ...args] = splitWords(line) ?? [];
  return first === word && isCommand(args) ? args : undefined;
};

/** A mark's name can be any word, so "takeback rewind broken" is a command that may have been meant as a sentence. */
export const mayBeSentence = ([name = "", argument, ...rest]: ReadonlyArray<string>): boolean =>
  COMMANDS.get(name) === anyName && argument !== undefined && rest.length === 0 && /^\p{L}+$/u.test(argument);

export const SLASH_COMMAND = "/takeback";

/** The arguments, if the prompt is `/takeback`. Whatever follows it is never for the model, so nonsense gets the help. */
export const slashCommand = (prompt: string): ReadonlyArray<string> | undefined =>
  /^\s*\/takeback(\s|$)/.test(prompt) ? (typedCommand(prompt, SLASH_COMMAND) ?? ["help"]) : undefined;
