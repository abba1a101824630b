// `takeback/effect`: the services, for people who use Effect.
export { Chats, type OpenTurn, type PromptOptions, type ReviewOptions, type StepOptions } from "./api/chats.js";
export { layer, type OpenOptions } from "./api/open.js";
export { diffOf, type FileDiff } from "./api/patch.js";
export { type ApplyOptions, type Fork, type PlanOptions, preview, Restorer } from "./api/restorer.js";
export { type Comparison, type DiffQuery, type LogQuery, Timeline } from "./api/timeline.js";
export type { FileView, Log, MarkView, RestoreView, StepView, TurnDetail, TurnView } from "./api/views.js";
export * from "./model/errors.js";
export type { Point } from "./model/point.js";
export type { Review } from "./model/review.js";
export type { Decision, Decisions } from "./restore/decide.js";
export type { FileOutcome, Outcome, Status } from "./restore/outcome.js";
export type { Plan } from "./restore/planner.js";
export type { Request } from "./restore/select.js";
export { Project } from "./store/project.js";
