// Starts the two real things that the page needs: the built `takeback ui`, and the Chromium on PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const BIN = path.resolve(import.meta.dirname, "../../dist/takeback.cjs");
const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export const launchBrowser = () => {
  const executablePath = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => NAMES.map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!executablePath) throw new Error(`Install Chromium: none of ${NAMES.join(", ")} is on PATH`);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
};

export const launchServer = async (cwd, env, ...flags) => {
  const child = spawn(process.execPath, [BIN, "ui", "--json", ...flags], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { url } = JSON.parse(line ?? "{}");
  if (!url) throw new Error(`takeback ui exited with ${(await exited)[0]}: ${line}`);
  return { url, stop: (signal = "SIGTERM") => (child.kill(signal), exited) };
};
