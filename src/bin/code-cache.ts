// Loads a bundle through V8's code cache, which saves most of the time that parsing Effect takes.
// A cache is named by the build and by Node's version, and checked against a sum: V8 trusts what it is given.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import * as Path from "node:path";
import type { Script } from "node:vm";

// Loaded when first used, since a hook that a resident answers needs neither.
const crc32 = (bytes: Uint8Array): number => process.getBuiltinModule("node:zlib").crc32(bytes);
const vm = () => process.getBuiltinModule("node:vm");

interface Cache {
  /** How often each kind of run has added what it compiled. */
  readonly runs: Record<string, number>;
  /** The length of each chunk's code, in the order that they follow the header. */
  readonly lengths: Record<string, number>;
}

export interface Loading {
  readonly entry: string;
  /** Where the cache is kept. Nothing is written until the folder above it exists. */
  readonly file: string;
  /** V8 compiles a function when it is first called, so the first `warmUps` runs of each kind add to the cache. */
  readonly kind: string;
  readonly warmUps: number;
}

/** A cache is only ever a saving, so a failure to read or write one is no failure. */
const quietly = <A>(work: () => A): A | undefined => {
  try {
    return work();
  } catch {
    return undefined;
  }
};

/** V8 copies code that does not start on a word boundary. */
const aligned = (offset: number): number => Math.ceil(offset / 8) * 8;

const readCache = (file: string) => {
  const bytes = readFileSync(file);
  if (bytes.readUInt32BE(0) !== crc32(bytes.subarray(4))) return undefined;
  let at = bytes.indexOf(0x0a, 4) + 1;
  const { runs, lengths } = JSON.parse(bytes.toString("utf8", 4, at)) as Cache;
  const next = (length: number): Buffer => bytes.subarray((at = aligned(at)), (at += length));
  return { runs, code: new Map(Object.entries(lengths).map(([name, length]) => [name, next(length)])) };
};

const writeCache = (file: string, runs: Cache["runs"], code: ReadonlyMap<string, Buffer>): void => {
  const lengths = Object.fromEntries(Array.from(code, ([name, bytes]) => [name, bytes.length]));
  const parts = [Buffer.from(`    ${JSON.stringify({ runs, lengths } satisfies Cache)}\n`), ...code.values()];
  const bytes = Buffer.concat(parts.map((part) => Buffer.concat([part], aligned(part.length))));
  bytes.writeUInt32BE(crc32(bytes.subarray(4)));
  if (!existsSync(Path.dirname(file))) mkdirSync(Path.dirname(file), 0o700);
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, bytes, { mode: 0o600 });
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
};

export const loadBundle = ({ entry, file: stem, kind, warmUps }: Loading): unknown => {
  // V8 refuses code that was compiled under other flags, so each set of them has a cache of its own.
  const flags = [...process.execArgv, process.env.NODE_OPTIONS ?? ""].join("");
  const file = flags === "" ? stem : `${stem}-${crc32(Buffer.from(flags)).toString(36)}`;
  const { runs = {}, code = new Map<string, Buffer>() } = quietly(() => readCache(file)) ?? {};
  const loaded = new Map<string, { readonly script: Script; readonly module: { exports: unknown } }>();

  const load = (name: string): unknown => {
    if (!name.startsWith("./")) return process.getBuiltinModule(name);
    const known = loaded.get(name);
    if (known) return known.module.exports;
    const filename = Path.join(Path.dirname(entry), name);
    const source = `(function(exports,require,module){${readFileSync(filename, "utf8")}\n})`;
    const script = new (vm().Script)(source, { filename, cachedData: code.get(name) });
    const module = { exports: {} };
    loaded.set(name, { script, module });
    (script.runInThisContext() as (...args: Array<unknown>) => void)(module.exports, load, module);
    return module.exports;
  };

  process.once("exit", () => {
    const done = runs[kind] ?? 0;
    if (done >= warmUps && [...loaded.keys()].every((name) => code.has(name))) return;
    for (const [name, { script }] of loaded) code.set(name, script.createCachedData());
    quietly(() => writeCache(file, { ...runs, [kind]: done + 1 }, code));
  });
  return load(`./${Path.basename(entry)}`);
};
