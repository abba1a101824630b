// The services that recording needs, and no others: a hook loads all that this file imports.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Disk } from "../disk/disk.js";
import { type Environment, Host, makeHost } from "../disk/host.js";
import { Recorder } from "../hooks/recorder.js";
import { Scanner } from "../hooks/scanner.js";
import { Upkeep } from "../hooks/upkeep.js";
import { Applier } from "../restore/applier.js";
import { Config } from "../store/config.js";
import { IndexFile } from "../store/index-file.js";
import { Journal } from "../store/journal.js";
import { Missed } from "../store/missed.js";
import { Objects } from "../store/objects.js";
import { Project, type ProjectRef } from "../store/project.js";
import { Projects } from "../store/projects.js";
import { Warnings } from "../store/warnings.js";
import { makeWorkspace, Workspace } from "../workspace/workspace.js";

/** What is there before any project is known. */
export type Machine = Disk | Host | Projects | Config | Warnings;

export const machineLayer = (env: Environment, disk: Layer.Layer<Disk> = Disk.layer): Layer.Layer<Machine> =>
  Layer.mergeAll(Projects.Default, Config.Default, Warnings.Default).pipe(
    Layer.provideMerge(Layer.merge(disk, Layer.succeed(Host, makeHost(env)))),
  );

export const recordingLayer = (project: ProjectRef) => {
  const workspace = Layer.effect(
    Workspace,
    Effect.zipWith(Disk, Host, (disk, host) => makeWorkspace(disk, host, project.root)),
  );
  return Recorder.Default.pipe(
    Layer.provide(Upkeep.Default),
    Layer.provideMerge(Layer.merge(Scanner.Default, Applier.Default)),
    Layer.provideMerge(Layer.mergeAll(Journal.Default, Objects.Default, IndexFile.Default, Missed.Default, workspace)),
    Layer.provideMerge(Layer.succeed(Project, project)),
  );
};

export type Recording = Layer.Layer.Success<ReturnType<typeof recordingLayer>>;
