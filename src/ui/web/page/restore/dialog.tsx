// The confirmation dialog. It shows one plan and applies only that one; any other replaces the preview instead.
import { Files, MessageSquare, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { printable } from "../../../../model/text.js";
import type { Decision } from "../../../../restore/decide.js";
import type { FileOutcome, Outcome } from "../../../../restore/outcome.js";
import { byUrgency } from "../../../outcome-facts.js";
import type { Input, Preview, RestoreRequest } from "../../protocol.js";
import { call, messageOf } from "../client.js";
import { useBatches, Warning } from "../parts.js";
import { DivergedFile, PlainFile } from "./files.js";
import { actionOf, chatFate, tally, titleOf } from "./words.js";

const FILES_PER_BATCH = 100;
const OPEN_DIVERGED = 3;
const STALE = "Something changed after the preview, so nothing was applied. This is the plan as it stands now.";

const harmless = ({ mergeable }: FileOutcome): Decision => (mergeable ? "merge" : "keep");

interface DialogProps {
  request: RestoreRequest;
  revision: number;
  onApplied: (outcome: Outcome) => void;
  onClose: () => void;
}

export const RestoreDialog = ({ request, revision, onApplied, onClose }: DialogProps) => {
  const dialog = useRef<HTMLDialogElement>(null);
  const latest = useRef(0);
  const [plan, setPlan] = useState<Preview>();
  const [chosen, setChosen] = useState<ReadonlyMap<string, Decision>>(new Map());
  const [problem, setProblem] = useState<string>();
  const [applying, setApplying] = useState(false);
  const decisionFor = (file: FileOutcome) => chosen.get(file.path) ?? harmless(file);

  const load = async (options: Partial<Input<"plan">> = {}): Promise<void> => {
    const mine = ++latest.current;
    try {
      const loaded = await call("plan", { request, decide: [], ...options });
      if (mine !== latest.current) return;
      if (options.digest !== undefined && options.digest !== loaded.plan) {
        setProblem(STALE);
        return await load();
      }
      // A new plan starts afresh: "overwrite" must not carry over to an edit that was never seen.
      if (options.digest === undefined) setChosen(new Map());
      setPlan(loaded);
    } catch (error) {
      setProblem(messageOf(error));
    }
  };

  const decide = (digest: string, path: string, decision: Decision) => {
    const byPath = new Map(chosen).set(path, decision);
    setChosen(byPath);
    void load({ digest, decide: [...byPath] });
  };

  const apply = async ({ plan: digest, files }: Preview) => {
    setApplying(true);
    try {
      const decided = files.filter(({ diverged }) => diverged).map((file) => [file.path, decisionFor(file)] as const);
      const outcome = await call("apply", { request, digest, decide: decided, confirmed: true });
      if (outcome.applied) return (dialog.current?.close(), onApplied(outcome));
      await load();
      setProblem(outcome.status === "busy" ? undefined : STALE);
    } catch (error) {
      setProblem(messageOf(error));
    } finally {
      setApplying(false);
    }
  };

  useLayoutEffect(() => {
    dialog.current?.showModal();
    void load();
  }, []);
  useEffect(() => {
    if (plan?.busy) void load();
  }, [revision]);

  const ordered = plan?.files.toSorted(byUrgency);
  const [files, more] = useBatches(ordered ?? [], FILES_PER_BATCH);
  const ready = plan?.status === "preview" && !plan.busy;
  const overwrites = [...chosen.values()].includes("overwrite");

  return (
    <dialog
      ref={dialog}
      class={files[0]?.diverged ? "wide" : undefined}
      aria-labelledby="restore-title"
      onClose={onClose}
      onCancel={(event) => applying && event.preventDefault()}
    >
      <header>
        <div>
          <h2 id="restore-title">{titleOf(request, plan?.target ?? "")}</h2>
          {plan?.label && <p>“{plan.label}”</p>}
        </div>
        <button class="quiet" aria-label="Close" disabled={applying} onClick={() => dialog.current?.close()}>
          <X />
        </button>
      </header>
      <div class="scroll">
        {problem && <Warning urgent>{problem}</Warning>}
        {!plan && !problem && <div class="placeholder" />}
        {plan?.busy && (
          <Warning>
            The agent is still working. This can be applied when its turn ends.{" "}
            <button class="link" onClick={() => void load({ force: true })}>
              It has stopped
            </button>
          </Warning>
        )}
        {plan && [...plan.confirm, ...plan.gaps].map((text) => <Warning key={text}>{text}</Warning>)}
        {plan?.status === "preview" && (
          <ul class="effects">
            <li>
              <Files /> {plan.files.length + plan.folders > 0 ? tally(plan) : "The files stay as they are"}
            </li>
            <li>
              <MessageSquare /> {chatFate(plan)}
            </li>
          </ul>
        )}
        {plan && files.length > 0 && (
          <ul class="cards" key={plan.plan} aria-label="Files">
            {files.map((file, n) =>
              file.diverged ? (
                <DivergedFile
                  key={file.path}
                  file={file}
                  shown={{ request, digest: plan.plan }}
                  startsOpen={n < OPEN_DIVERGED}
                  decision={decisionFor(file)}
                  onDecide={(decision) => decide(plan.plan, file.path, decision)}
                />
              ) : (
                <PlainFile key={file.path} file={file} shown={{ request, digest: plan.plan }} />
              ),
            )}
          </ul>
        )}
        {more}
        {plan?.notes.map((note) => (
          <p key={note} class="note">
            {printable(note)}
          </p>
        ))}
      </div>
      <footer>
        <p>Whatever this replaces is stored first, so it can be redone.</p>
        <button autofocus disabled={applying} onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button
          class={overwrites ? "primary danger" : "primary"}
          disabled={!ready}
          aria-busy={applying}
          onClick={() => plan && !applying && void apply(plan)}
        >
          {actionOf(request)}
        </button>
      </footer>
    </dialog>
  );
};
