// The property tests, for longer than `npm test` runs them and with a new seed each time.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

const { FUZZ_RUNS = "2000", FUZZ_SEED = `${randomInt(2 ** 31)}` } = process.env;
console.log(`FUZZ_RUNS=${FUZZ_RUNS} FUZZ_SEED=${FUZZ_SEED}`);

const files = process.argv.length > 2 ? process.argv.slice(2) : ["test/fuzz/", "property.test"];
const vitest = ["node_modules/vitest/vitest.mjs", "run", "--project=core", ...files];
const env = { ...process.env, FUZZ_RUNS, FUZZ_SEED };
process.exitCode = spawnSync(process.execPath, vitest, { env, stdio: "inherit" }).status ?? 1;
