import { useState } from "preact/hooks";
import type { Provenance } from "../../core/provenance.ts";
import { Dialog } from "../components/dialog.tsx";
import { Diff } from "../components/diff.tsx";
import { ProblemNote } from "../components/notes.tsx";
import { useAction } from "../data/use-action.ts";
import { Claim } from "./claim.tsx";

interface Decision {
  name: "verify" | "promote" | "review" | "retire";
  label: string;
  question: string;
  effect: string;
  applies(lesson: Provenance): boolean;
}

const DECISIONS: Decision[] = [
  {
    name: "verify",
    label: "Verify",
    question: "Run these commands in the sandbox?",
    effect: "They run about a dozen times on today's code, and the outcome may prove or refute the lesson.",
    applies: ({ status }) => status !== "retired",
  },
  {
    name: "promote",
    label: "Promote",
    question: "Promote it on your own word?",
    effect: "It will reach agents, and its history will say that no trial stands behind that.",
    applies: ({ status }) => status !== "proven",
  },
  {
    name: "review",
    label: "Mark as read",
    question: "Have you read its prose?",
    effect: "Agents will no longer be told that it is unreviewed.",
    applies: ({ status, reviewed }) => !reviewed && (status === "proven" || status === "stale"),
  },
  {
    name: "retire",
    label: "Retire",
    question: "Retire it, here and for everyone who syncs?",
    effect: "It will no longer reach agents. Only promoting it brings it back.",
    applies: ({ status }) => status !== "retired",
  },
];

interface ActionsProps {
  lesson: Provenance;
  onJob(id: string): void;
}

export function Actions({ lesson, onJob }: ActionsProps) {
  const [asked, ask] = useState<Decision>();
  return (
    <div class="actions">
      {DECISIONS.filter(({ applies }) => applies(lesson)).map((decision) => (
        <button key={decision.name} type="button" onClick={() => ask(decision)}>
          {decision.label}
        </button>
      ))}
      {asked && <Confirmation decision={asked} lesson={lesson} onJob={onJob} onClose={() => ask(undefined)} />}
    </div>
  );
}

function Confirmation({ decision, lesson, onJob, onClose }: ActionsProps & { decision: Decision; onClose(): void }) {
  const { name, label, question, effect } = decision;
  const { isBusy, problem, send } = useAction<{ id: string }>();
  const [reason, setReason] = useState("");
  const confirm = async (event: Event): Promise<void> => {
    event.preventDefault();
    const answer = await send(`lessons/${lesson.id}/${name}`, name === "verify" ? { yes: true } : { reason });
    if (answer === undefined) return;
    if (name === "verify") onJob(answer.id);
    onClose();
  };
  return (
    <Dialog title={question} onClose={onClose}>
      <form onSubmit={confirm}>
        {lesson.status === "imported" && (
          <p class="note yellow">This lesson came from another machine. Read its commands before you agree.</p>
        )}
        <p>{lesson.insight}</p>
        <Claim lesson={lesson} />
        {name === "verify" && lesson.diff !== null && <Diff patch={lesson.diff} />}
        <p class="dim">{effect}</p>
        {(name === "promote" || name === "retire") && (
          <label>
            Reason (optional)
            <input maxLength={500} value={reason} onInput={({ currentTarget }) => setReason(currentTarget.value)} />
          </label>
        )}
        <ProblemNote problem={problem} />
        <footer>
          <button type="button" onClick={onClose}>
            Cancel
          </button>
          <button type="submit" class={name === "retire" ? "solid red" : "solid"} aria-busy={isBusy}>
            {label}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
