// How a hook's processor time and memory grow from a usual input to ten times that, and what a refusal costs.
// Run it on Linux, after a build. Processor time is used because other work on the machine barely changes it.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const BIN = path.resolve(import.meta.dirname, "../dist/takeback.cjs");
const MB = 1024 * 1024;
const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "takeback-limits-")));
const [root, store, meter] = ["project", "store", "meter.cjs"].map((name) => path.join(base, name));

/** `maxRSS` would count the memory of this process, which the hook is forked from. */
const METER = `const fs = require("node:fs");
process.on("exit", () => {
  const peak = /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1];
  fs.writeSync(3, JSON.stringify({ ...process.resourceUsage(), peak }));
});`;

const hook = (input) => {
  const { output } = spawnSync(process.execPath, ["--require", meter, BIN, "hook", "generic"], {
    env: { HOME: base, TAKEBACK_HOME: store },
    stdio: ["pipe", "pipe", "inherit", "pipe"],
    input,
  });
  const { userCPUTime, systemCPUTime, peak } = JSON.parse(output[3]);
  return { said: String(output[1]), ms: (userCPUTime + systemCPUTime) / 1000, mb: peak / 1024 };
};

const step = (fields) => JSON.stringify({ event: "before-tool", chat: "c", cwd: root, call: "1", ...fields });

const files = (count, content = String) =>
  Array.from({ length: count }, (_, n) => {
    const file = path.join(root, `${Math.floor(n / 100)}`, `${n}`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content(n));
    return file;
  });

/** `prepare` fills a new project and gives the payload. */
const measure = (prepare, refused = false) => {
  for (const folder of [root, path.join(store, "projects")]) fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(root);
  const { said, ms, mb } = hook(prepare());
  if (refused !== (said !== "")) throw new Error(`The hook said "${said}"`);
  return `${Math.round(ms)} ms, ${Math.round(mb)} MB`;
};

const GROWTH = [
  { name: "Payload, MB", usual: 5, prepare: (n) => step({ paths: [], content: "x".repeat(n * MB) }) },
  {
    name: "One file, MB",
    usual: 5,
    prepare: (n) => step({ paths: files(1, () => Buffer.alloc(n * MB, "a line of text\n")) }),
  },
  { name: "Paths in a step", usual: 1000, prepare: (n) => step({ paths: files(n) }) },
  { name: "Files in a first scan", usual: 5000, prepare: (n) => (files(n), step()) },
  {
    name: "Depth of folders",
    usual: 25,
    prepare: (n) => (fs.mkdirSync(path.join(root, "d/".repeat(n)), { recursive: true }), step()),
  },
];

const REFUSALS = {
  "A payload of 640 MB": () => Buffer.alloc(640 * MB, " "),
  "JSON nested 60 million deep": () => Buffer.alloc(60_000_000, "["),
  "A step with 100,000 paths": () => step({ paths: Array.from({ length: 100_000 }, (_, n) => `${n}`) }),
  "A file of 500 MB": () => step({ paths: files(1).map((file) => (fs.truncateSync(file, 500 * MB), file)) }),
};

try {
  fs.mkdirSync(store);
  fs.writeFileSync(path.join(store, "settings.json"), '{"resident":false,"scanTimeoutSeconds":600}');
  fs.writeFileSync(meter, METER);
  const trivial = () => step({ paths: files(1) });
  // The first runs fill the code cache.
  for (let n = 0; n < 8; n++) measure(trivial);
  console.log(`One small file: ${measure(trivial)}`);
  for (const { name, usual, prepare } of GROWTH)
    console.log(`${name}: ${[usual, 10 * usual].map((n) => `${n} → ${measure(() => prepare(n))}`).join("; ")}`);
  for (const [name, prepare] of Object.entries(REFUSALS)) console.log(`${name}: refused in ${measure(prepare, true)}`);
} finally {
  fs.rmSync(base, { recursive: true, force: true });
}
