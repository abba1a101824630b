import * as Path from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { StoreError } from "../model/errors.js";
import type { Project } from "../store/project.js";
import { Projects } from "../store/projects.js";
import type { Chats } from "./chats.js";
import { projectLayer } from "./project-layer.js";
import { machineLayer } from "./recording-layer.js";
import type { Restorer } from "./restorer.js";
import type { Timeline } from "./timeline.js";

export interface OpenOptions {
  /** The project's folder. */
  readonly root: string;
  /** The store's folder, in place of `TAKEBACK_HOME` and the default. */
  readonly store?: string | undefined;
}

/** The services of one project, which is made if it is new. */
export const layer = ({ root, store }: OpenOptions): Layer.Layer<Chats | Restorer | Timeline | Project, StoreError> =>
  Effect.flatMap(Projects, (projects) => projects.at(Path.resolve(root))).pipe(
    Effect.map(projectLayer),
    Layer.unwrapEffect,
    Layer.provide(machineLayer(store === undefined ? process.env : { ...process.env, TAKEBACK_HOME: store })),
  );
