// Lets `npm start` and `npm test` work on a fresh clone, and `npm install -g` work from a git URL.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/rolldown")) {
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund", {
    stdio: ["ignore", 2, 2],
  });
}
