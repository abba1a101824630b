// The `takeback` command. It loads one of two bundles, and is itself kept free of Effect.
import * as Path from "node:path";
import { storeOf } from "../disk/folders.js";
import type { Launch } from "../ui/cli/main.js";
import { loadBundle } from "./code-cache.js";

/** Filled in by the build. `BUILD` is a hash of the bundles. */
declare const VERSION: string;
declare const BUILD: string;

const argv = process.argv.slice(2);
const isHook = argv[0] === "hook" && !argv.includes("--help");

const start = async (): Promise<void> => {
  const name = isHook ? "hook" : "cli";
  const bundle = loadBundle({
    entry: Path.join(__dirname, name, `${name}.cjs`),
    file: Path.join(storeOf(process.env), "cache", `${name}-${BUILD}-${process.version}-${process.arch}`),
    kind: argv.slice(isHook ? 1 : 0).find((word) => /^[a-z][a-z-]{0,15}$/.test(word)) ?? "",
    warmUps: isHook ? 8 : 2,
  }) as { readonly start: (launch: Launch) => Promise<void> };
  await bundle.start({ argv, script: __filename, version: VERSION });
};

start().catch((error: unknown) => {
  // Only a broken installation gets here. Even then a hook must not hold up its agent.
  process.stderr.write(`takeback could not start, so reinstall it: ${String(error)}\n`);
  process.exitCode = isHook ? 0 : 1;
});
