import { defineConfig } from "vitest/config";

const project = (name: string, include: string, exclude: string[] = []) => ({
  test: {
    name,
    include: [include],
    exclude: ["**/node_modules/**", ...exclude],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});

/** Suites that install or launch something big, each behind a script of its own. */
const heavy = ["real-agents", "package", "browser"];

export default defineConfig({
  test: {
    projects: [
      project(
        "core",
        "test/**/*.test.ts",
        heavy.map((name) => `test/${name}/**`),
      ),
      ...heavy.map((name) => project(name, `test/${name}/**/*.test.ts`)),
    ],
  },
});
