/** Seeded and short by default. `npm run fuzz` raises `FUZZ_RUNS`, and `FUZZ_SEED` gives other cases. */
export const runs = (usual = 200) => ({
  numRuns: Number(process.env.FUZZ_RUNS ?? usual),
  seed: Number(process.env.FUZZ_SEED ?? 1),
});
