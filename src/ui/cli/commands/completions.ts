// Completion scripts, written from the tables of commands and flags so that they cannot fall behind.
import * as Effect from "effect/Effect";
import { agents } from "../../../agents/registry.js";
import { BadRequest } from "../../../model/errors.js";
import { settingKeys } from "../../../model/settings.js";
import { printable, shellWord } from "../../../model/text.js";
import type { Run } from "../command.js";
import { ALIASES, type Command, COMMANDS } from "../commands.js";
import { type FlagName, FLAGS } from "../flags.js";
import { aboutFlag, flagsOf } from "../help.js";

/** What can be offered for an argument or a flag's value. */
type Offer = ReadonlyArray<string> | "turns" | "restores" | "folders" | "files";

interface Entry {
  readonly name: string;
  readonly about: string;
  readonly flags: ReadonlyArray<{ readonly name: string; readonly about: string }>;
  /** For its first argument, its later ones, and what follows `--`. */
  readonly first: Offer;
  readonly later: Offer;
  readonly rest: Offer;
}

const offerFor = (placeholder: string): Offer => {
  if (/^[a-z]+(\|[a-z]+)+$/.test(placeholder)) return placeholder.split("|");
  if (/^\[?(TURN|POINT)/.test(placeholder)) return "turns";
  if (placeholder.startsWith("[AGENT")) return [...agents.keys()].filter((agent) => agent !== "generic");
  return placeholder === "[RESTORE]" ? "restores" : placeholder === "DIR" ? "folders" : [];
};

const entryOf = (name: string, command: Command): Entry => ({
  name,
  about: command.about,
  flags: [...flagsOf(command), "help" as const].map((flag) => ({ name: `--${flag}`, about: aboutFlag(command, flag) })),
  first: offerFor(command.usage),
  later: name === "config" ? settingKeys : command.takes[1] === Infinity ? offerFor(command.usage) : [],
  rest: command.takes[2] ? "files" : [],
});

const entries = (): Array<Entry> => [
  ...[...Object.keys(COMMANDS), ...Object.keys(ALIASES)].flatMap((name) => {
    const command = COMMANDS[ALIASES[name] ?? name];
    return command ? entryOf(name, command) : [];
  }),
  { name: "help", about: "Show how to use a command", flags: [], first: Object.keys(COMMANDS), later: [], rest: [] },
];

const valuedFlags = (): Array<readonly [string, Offer]> =>
  (Object.keys(FLAGS) as Array<FlagName>).flatMap((name) => {
    const flag = FLAGS[name];
    return "value" in flag ? [[`--${name}`, offerFor(flag.value)] as const] : [];
  });

/** Prints each id of the log with its label, with `between` in between. */
const fromLog = (offer: "turns" | "restores", between: string): string =>
  `command takeback log 2>/dev/null </dev/null | sed -nE 's/^ *(${offer === "turns" ? "" : "r"}[0-9]+)  .{8}  (.*)/\\1${between}/p'`;

/** bash and zsh share their syntax for finding out where the cursor is, and differ in how they offer words. */
const posixBody = (offer: (offer: Offer) => string, described: (items: Entry["flags"]) => string): string => {
  const cases = (subject: string, rows: ReadonlyArray<readonly [string, string]>) =>
    [`case ${subject} in`, ...rows.map(([pattern, does]) => `      ${pattern}) ${does} ;;`), "    esac"].join("\n");
  const byCommand = (does: (entry: Entry) => string) =>
    cases(
      "$name",
      entries().flatMap((entry) => (does(entry) ? [[entry.name, does(entry)] as const] : [])),
    );
  return `  local word name= flag= rest= count=0
  for word in "\${before[@]}"; do
    if [[ -n $rest || $word == = ]]; then continue
    elif [[ -n $flag ]]; then flag=
    else
      case $word in
        --) rest=1 ;;
        ${valuedFlags()
          .map(([name]) => name)
          .join("|")}) flag=$word ;;
        -*) ;;
        *) if [[ -z $name ]]; then name=$word; else count=$((count + 1)); fi ;;
      esac
    fi
  done
  if [[ -n $rest ]]; then
    ${byCommand(({ rest }) => offer(rest))}
  elif [[ -n $flag ]]; then
    ${cases(
      "$flag",
      valuedFlags().map(([name, values]) => [name, offer(values)]),
    )}
  elif [[ -z $name ]]; then
    ${described(entries())}
  elif [[ $current == -* ]]; then
    ${byCommand(({ flags }) => (flags.length > 0 ? described(flags) : ""))}
  elif ((count == 0)); then
    ${byCommand(({ first }) => offer(first))}
  else
    ${byCommand(({ later }) => offer(later))}
  fi`;
};

const bash = (): string => {
  const words = (list: string) => `COMPREPLY=($(compgen -W "${list}" -- "$current"))`;
  const offer = (what: Offer): string => {
    if (what === "files" || what === "folders")
      return `compopt -o filenames 2>/dev/null; local IFS=$'\\n'; COMPREPLY=($(compgen ${what === "files" ? "-f" : "-d"} -- "$current"))`;
    return typeof what === "string" ? words(`$(${fromLog(what, "")})`) : what.length > 0 ? words(what.join(" ")) : "";
  };
  return `_takeback() {
  local current=\${COMP_WORDS[COMP_CWORD]#=} before=("\${COMP_WORDS[@]:1:COMP_CWORD-1}")
${posixBody(offer, (items) => offer(items.map(({ name }) => name)))}
}
complete -F _takeback takeback`;
};

const zsh = (): string => {
  const describe = (items: string, order = "") => `items=(${items}); _describe ${order}takeback items`;
  const offer = (what: Offer): string => {
    if (what === "files" || what === "folders") return what === "files" ? "_files" : "_files -/";
    if (typeof what === "string") return describe(`\${(f)"$(${fromLog(what, ":\\2")})"}`, "-V ");
    return what.length > 0 ? `compadd -- ${what.join(" ")}` : "";
  };
  return `#compdef takeback
_takeback() {
  local -a items before=("\${(@)words[2,CURRENT-1]}")
  if [[ $PREFIX == --*=* ]]; then before+=("\${PREFIX%%=*}"); compset -P 1 '*='; fi
  local current=$PREFIX
${posixBody(offer, (items) => describe(items.map(({ name, about }) => shellWord(`${name}:${about}`)).join(" ")))}
}
if [[ $funcstack[1] == _takeback ]]; then _takeback "$@"; else compdef _takeback takeback; fi`;
};

const fish = (): string => {
  const quoted = (text: string) => `'${text.replace(/['\\]/g, "\\$&")}'`;
  const offer = (what: Offer): string => {
    if (what === "files") return "-F";
    if (what === "folders") return "-a '(__fish_complete_directories)'";
    return typeof what === "string"
      ? `-k -a '(__takeback_${what})'`
      : what.length > 0
        ? `-a ${quoted(what.join(" "))}`
        : "";
  };
  const values = new Map(valuedFlags());
  const rule = (place: string, does: string) =>
    does ? `complete -c takeback -n ${quoted(`__takeback_at ${place}`)} ${does}` : [];
  const rules = entries().flatMap(({ name, about, flags, first, later, rest }) => [
    rule("start", `-a ${name} -d ${quoted(about)}`),
    rule(`${name}:first`, offer(first)),
    rule(`${name}:later`, offer(later)),
    rule(`${name}:rest`, offer(rest)),
    ...flags.map((flag) => {
      const value = values.get(flag.name);
      return rule(
        `${name}:first ${name}:later`,
        `-l ${flag.name.slice(2)} -d ${quoted(flag.about)}${value ? ` -x ${offer(value)}` : ""}`,
      );
    }),
  ]);
  return `function __takeback_at
  set -l place start
  set -l name
  set -l flag
  for word in (commandline -opc)[2..-1]
    if test -n "$flag"
      set flag
    else if test "$word" = --
      set place "$name:rest"
      break
    else if contains -- "$word" ${[...values.keys()].join(" ")}
      set flag $word
    else if string match -q -- '-*' "$word"
      continue
    else if test -z "$name"
      set name $word
      set place "$name:first"
    else
      set place "$name:later"
    end
  end
  contains -- $place $argv
end
function __takeback_turns; ${fromLog("turns", "\t\\2")}; end
function __takeback_restores; ${fromLog("restores", "\t\\2")}; end
complete -c takeback -f
${rules.flat().join("\n")}`;
};

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));

export const completions: Run = ({ args: [shell = ""] }) => {
  const script = SCRIPTS.get(shell);
  return script
    ? Effect.succeed({ json: { shell }, text: script() })
    : new BadRequest({
        problem: `There are no completions for "${printable(shell)}"`,
        next: "Choose bash, zsh or fish",
      });
};
