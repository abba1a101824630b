import * as Context from "effect/Context";

export interface ProjectRef {
  readonly id: string;
  /** The real path of the folder being protected. It may no longer exist. */
  readonly root: string;
  /** Its part of the store. */
  readonly folder: string;
}

/** The project that the services of a store, a recorder and a restorer work on. */
export class Project extends Context.Tag("takeback/Project")<Project, ProjectRef>() {}
