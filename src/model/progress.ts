import * as Context from "effect/Context";

export type Report = (doing: string, done: number, total?: number) => void;

/** Hears how long scans and restores are getting on. Silent unless a terminal provides one. */
export class Progress extends Context.Reference<Progress>()("takeback/Progress", {
  defaultValue: (): Report => () => {},
}) {}
