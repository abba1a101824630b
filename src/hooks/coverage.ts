// What a scan, or the lack of one, leaves uncovered: the records that say so, and the user's warnings. Pure.
import { UNKNOWN_BECAUSE } from "../model/file-state.js";
import { filesOf, type Head, isOpen, type OpenStep } from "../model/head.js";
import { MAX_SCANNED_PATHS } from "../model/limits.js";
import { ancestorsOf } from "../model/path.js";
import { type GapReason, type JournalRecord, sameStep, type Watched } from "../model/record.js";
import type { Settings } from "../model/settings.js";
import { count, listed, printable } from "../model/text.js";
import type { Warning } from "../store/warnings.js";
import type { Agenda } from "./agenda.js";
import type { Survey } from "./scanner.js";

const UNSCANNED_KEPT = 20;

/** Why a shell step that starts now is not covered, or not wholly. */
export const gapAtStart = (settings: Settings, broad: boolean, survey: Survey | undefined): GapReason | undefined => {
  if (settings.capture === "edits") return "capture-edits";
  if (broad) return "broad-folder";
  return survey?.whole && survey.timedOut === 0 ? undefined : "scan-timeout";
};

/** What a scan found changed, but is not a shell step's because an open edit step of another turn names it. */
const contested = (head: Head, shell: OpenStep, { differences }: Survey): Array<string> => {
  const rivals = head.steps.filter((step) => isOpen(step) && step.turn !== shell.turn);
  const named = new Set(rivals.flatMap(filesOf));
  return differences.map(({ path }) => path).filter((path) => named.has(path));
};

/** The gaps that have opened in steps that began covered. */
export const gapsInOpenSteps = (head: Head, agenda: Agenda, survey: Survey | undefined): Array<JournalRecord> =>
  head.steps.flatMap((open): JournalRecord | [] => {
    const gap = (reason: GapReason, detail?: string): JournalRecord => ({
      _tag: "Gap",
      turn: open.turn,
      step: open.step,
      reason,
      detail,
    });
    const closing = agenda.closing.find(({ step }) => step === open);
    if (closing?.how === "abandoned") return gap("abandoned");
    if (!open.scanned) return [];
    if (survey && !survey.covered.some((step) => sameStep(step, open))) return gap("index-lost");
    if (survey?.obscured.length) return gap("unreadable", listed(survey.obscured, 3));
    if (closing && !survey?.whole) return gap("scan-timeout");
    const paths = survey ? contested(head, open, survey) : [];
    return paths.length > 0 ? gap("contested", listed(paths, 3)) : [];
  });

/** Keeps `workspaceSince` true: it moves on whenever a checkpoint passes without every change being recorded. */
export const trackWorkspace = (head: Head, wanted: boolean, survey: Survey | undefined): Array<JournalRecord> => {
  const tracked = head.workspaceSince !== undefined;
  if (wanted && survey?.whole) return survey.tracking ? [] : [{ _tag: "WorkspaceTracked", on: true }];
  return tracked ? [{ _tag: "WorkspaceTracked", on: false }] : [];
};

export const noteUnscanned = (head: Head, survey: Survey | undefined): Array<JournalRecord> => {
  if (!survey) return [];
  const paths = [...new Set([...(survey.whole ? [] : head.unscanned), ...survey.unscanned])]
    .sort((a, b) => ancestorsOf(a).length - ancestorsOf(b).length || (a < b ? -1 : 1))
    .slice(0, UNSCANNED_KEPT);
  return paths.join("\0") === head.unscanned.join("\0") ? [] : [{ _tag: "Unscanned", paths }];
};

const GAP_WARNINGS: Partial<Record<GapReason, string>> = {
  "scan-timeout":
    "The first snapshot of this project is still being built, so this shell step is not fully covered. The next one carries on from here.",
  "broad-folder":
    "This folder is too broad to scan, so shell steps here cannot be undone. Edits still can. Start the agent in a project's own folder.",
  "index-lost": "The scan's index was lost, so a shell step is not covered. It has been rebuilt.",
};

const CROWDED: Warning = {
  cause: "crowded",
  text: `The project has more than ${MAX_SCANNED_PATHS} files, so some folders are not scanned, and each plan names them. List large data in .takebackignore.`,
};

const ruleLines = (text: string): Array<string> => text.split("\n").filter((line) => /^[^#]/.test(line.trim()));

const unstored = ({ path, state }: Watched): Warning | [] =>
  state._tag === "Unknown"
    ? {
        cause: `unstored ${path}`,
        text: `${printable(path)} cannot be undone: it is ${UNKNOWN_BECAUSE[state.reason]}.`,
      }
    : [];

export const warningsFor = (
  head: Head,
  records: ReadonlyArray<JournalRecord>,
  survey: Survey | undefined,
): Array<Warning> => [
  ...records.flatMap((record): Warning | Array<Warning> => {
    if (record._tag === "StepStarted") return record.watch.flatMap(unstored);
    if (record._tag === "Gap") {
      const text = GAP_WARNINGS[record.reason];
      return text ? { cause: record.reason, text } : [];
    }
    if (record._tag !== "Rules") return [];
    const added = ruleLines(record.text).filter((line) => !ruleLines(head.rules).includes(line));
    const text = `New rules in .takebackignore start now, and what they match cannot be undone: ${printable(listed(added))}`;
    return added.length > 0 ? { cause: `rules ${head.seq}`, text } : [];
  }),
  ...(survey?.crowded ? [CROWDED] : []),
  ...(survey?.overBudget
    ? [
        {
          cause: "over-budget",
          text: `The project is over maxStoreMB, so shell changes to ${count(survey.overBudget, "file")} cannot be undone. Raise it, or list large data in .takebackignore.`,
        },
      ]
    : []),
];
