// Runs an operation again and again from the same start, failing one more of its system calls each time.
import path from "node:path";
import type { World } from "../../support/world.js";
import { fingerprint, imageOf, putBack } from "./image.js";
import { allocates, type Call, firstHalf, intercept, systemError, unflushed } from "./seam.js";
import { labelled } from "./trial.js";

interface Failure {
  readonly strikes: (call: Call) => boolean;
  /** Every later call that it can strike fails too. */
  readonly lasts?: boolean;
  readonly perform: (call: Call, proceed: (args?: Call["args"]) => unknown, first: boolean) => unknown;
}

const refuse = (code: string) => (call: Call, proceed: () => unknown) => {
  // The descriptor is released even when close fails.
  if (call.name === "close") proceed();
  throw systemError(code, call);
};

const FAILURES = {
  EIO: { strikes: ({ name }) => name !== "syncfs", perform: refuse("EIO") },
  EACCES: {
    strikes: ({ name }) => ["open", "readdir", "rename", "unlink", "mkdir", "rmdir", "symlink"].includes(name),
    perform: refuse("EACCES"),
  },
  ENOSPC: {
    strikes: allocates,
    lasts: true,
    perform: (call, proceed, first) =>
      first && call.name === "write" ? proceed(firstHalf(call)) : refuse("ENOSPC")(call, proceed),
  },
  "a short write": { strikes: ({ name }) => name === "write", perform: (call, proceed) => proceed(firstHalf(call)) },
} satisfies Record<string, Failure>;

export type FailureKind = keyof typeof FAILURES;
export const failureKinds = Object.keys(FAILURES) as Array<FailureKind>;

/** `check` runs on a disk that works again. Gives the number of points failed, and leaves the world as it found it. */
export const failEverywhere = async <A>(
  world: World,
  kind: FailureKind | Failure,
  operation: () => Promise<A>,
  check: (result: PromiseSettledResult<A>) => Promise<void>,
): Promise<number> => {
  const { strikes, lasts, perform }: Failure = typeof kind === "string" ? FAILURES[kind] : kind;
  const start = imageOf(world.base);
  const checked = new Set<string>();
  for (let point = 0; ; point++) {
    let passed = 0;
    let struck: Call | undefined;
    world.syscalls = intercept((call, proceed) => {
      if (!strikes(call) || passed++ < point || (struck && !lasts)) return proceed();
      struck ??= call;
      return perform(call, proceed, struck === call);
    });
    const [result] = await Promise.allSettled([operation()]);
    world.syscalls = unflushed;
    // Most failures leave the same disk and the same answer as an earlier one, but for naming another call.
    const answer = struck && JSON.stringify(result).replaceAll(struck.path, "").replaceAll(struck.name, "");
    const aftermath = `${answer} ${fingerprint(imageOf(world.base))}`;
    if (struck && !checked.has(aftermath))
      await labelled(`a fault at call ${point}, ${struck.name} ${path.relative(world.base, struck.path)}`, () =>
        check(result),
      );
    checked.add(aftermath);
    putBack(world.base, start);
    if (!struck) return point;
  }
};
