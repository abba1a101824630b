// Times things against each other within one run, and prints them as ratios beside their targets.
import { spawnSync } from "node:child_process";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const run = (program, args, options) => {
  const result = spawnSync(program, args, { encoding: "utf8", input: "", maxBuffer: Infinity, ...options });
  if (result.status !== 0) throw new Error(`${program} ${args.join(" ")} failed: ${result.stdout}${result.stderr}`);
  return result;
};

/**
 * Plays `round` again and again, so that whatever else the machine is doing falls on every contender alike.
 * Gives the median milliseconds of each name that it passed to `time`.
 */
export const interleave = async ({ rounds, warmUps = 1 }, round) => {
  const samples = {};
  for (let n = -warmUps; n < rounds; n++) {
    const time = async (name, work) => {
      const started = performance.now();
      const result = await work();
      if (n >= 0) (samples[name] ??= []).push(performance.now() - started);
      return result;
    };
    await round(time, n + warmUps);
  }
  return Object.fromEntries(Object.entries(samples).map(([name, times]) => [name, median(times)]));
};

const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(value >= 1 ? 3 : 2));
const amount = (value, unit) => `${figure(value)} ${unit}`;

export const makeReport = () => {
  let missed = 0;
  const print = (cells) => console.log(`| ${cells.join(" | ")} |`);
  const verdict = (value, most, unit) => {
    if (most === undefined) return "";
    if (value > most) missed++;
    return `${most}${unit}: ${value > most ? "**missed**" : "met"}`;
  };
  return {
    missed: () => missed,
    section: (title) => {
      console.log(`\n### ${title}\n`);
      print(["", "takeback", "Against", "Ratio", "At most"]);
      print(["---", "--:", "---", "--:", "---"]);
    },
    ratio: (what, ours, [rival, theirs], most, unit = "ms") =>
      print([
        what,
        amount(ours, unit),
        `${rival}, ${amount(theirs, unit)}`,
        figure(ours / theirs),
        verdict(ours / theirs, most, ""),
      ]),
    absolute: (what, value, unit, most) => print([what, amount(value, unit), "", "", verdict(value, most, ` ${unit}`)]),
  };
};
