import type { ComponentChildren } from "preact";
import { type Problem, STOPPED } from "../data/api.ts";
import type { ApiAnswer } from "../data/use-answer.ts";

/** For Dojo's own words, in which backticks mark a command. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

export function ProblemNote({ problem }: { problem: Problem | undefined }) {
  if (problem === undefined) return null;
  return (
    <p class="note red" role="alert">
      <strong>{problem.message}</strong> <Prose text={problem.hint} />
    </p>
  );
}

export function Empty({ title, text, command }: { title: string; text: string; command?: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p class="dim">
        <Prose text={text} />
      </p>
      {command && <pre>{command}</pre>}
    </div>
  );
}

/** A stopped server is told once, by the banner, and what was read before stays on show. */
export function Loaded<T>({ answer, children }: { answer: ApiAnswer<T>; children(data: T): ComponentChildren }) {
  const { data, problem } = answer;
  return (
    <>
      {problem !== STOPPED && <ProblemNote problem={problem} />}
      {data === undefined ? !problem && <p class="loading dim">Loading…</p> : children(data)}
    </>
  );
}
