import type { LanguageModelV3FunctionTool } from "@ai-sdk/provider";
import * as z from "zod/mini";
import type { Action } from "../../clients/client.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ToolContext, ToolOutput } from "./tool-context.ts";

const USUAL_TIMEOUT_S = 120;
const LINES_A_READ = 400;

export interface Tool extends Pick<LanguageModelV3FunctionTool, "description" | "inputSchema"> {
  call(input: JsonObject, toolContext: ToolContext): Promise<ToolOutput>;
}

const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema =>
  schema.check(z.describe(description));

function tool<Shape extends z.core.$ZodLooseShape>(
  description: string,
  shape: Shape,
  call: (input: z.output<z.ZodMiniObject<Shape>>, toolContext: ToolContext) => Promise<ToolOutput>,
): Tool {
  const schema = z.object(shape);
  const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return {
    description,
    inputSchema: inputSchema as Tool["inputSchema"],
    call(input, toolContext) {
      // Models write null for what they leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
      if (parsed.success) return call(parsed.data as z.output<z.ZodMiniObject<Shape>>, toolContext);
      const wrong = parsed.error.issues.map(({ path }) => path.join("."));
      return Promise.resolve({
        error: `Missing or of the wrong type: ${wrong.join(", ")}. Nothing was done.`,
        parameters: inputSchema,
      });
    },
  };
}

export const TOOLS: Record<string, Tool> = {
  shell: tool(
    "Run a line in /bin/sh at the repository's root. Each call starts afresh, and what it starts ends with it.",
    { command: z.string(), timeout_seconds: z.optional(z.number().check(z.positive())) },
    ({ command, timeout_seconds = USUAL_TIMEOUT_S }, toolContext) =>
      toolContext.act({ kind: "shell", command }, async () => {
        const timeoutMs = Math.max(1, Math.min(timeout_seconds * 1000, toolContext.budget.left.timeMs));
        const { text, exitCode, failed } = await toolContext.toolProcess.ask({ op: "run", command, timeoutMs });
        const result =
          exitCode === undefined
            ? { error: text }
            : { exit_code: exitCode, output: text, ...(exitCode === null && { error: "It ran out of time." }) };
        return { result, failed, output: text };
      }),
  ),
  read: tool(
    "Read a file, or list a folder.",
    { path: z.string(), from_line: z.optional(z.int()), lines: z.optional(z.int().check(z.positive())) },
    ({ path, from_line = 1, lines = LINES_A_READ }, toolContext) =>
      toolContext.act({ kind: "read", paths: [path] }, async () => {
        const { failed, text } = await toolContext.toolProcess.ask({ op: "read", path });
        const [all, from] = [text.split("\n"), Math.max(0, from_line - 1)];
        const more = all.length > from + lines ? { next_line: from + lines + 1, total_lines: all.length } : {};
        return {
          failed,
          output: "",
          result: failed ? { error: text } : { content: all.slice(from, from + lines).join("\n"), ...more },
        };
      }),
  ),
  edit: tool(
    "Replace a piece of a file, or write a whole file.",
    {
      path: z.string(),
      old_text: z.optional(
        about(z.string(), "Text that is in the file exactly once. Leave it out to write the whole file"),
      ),
      new_text: z.string(),
    },
    async ({ path, old_text, new_text }, toolContext) => {
      const action: Action = { kind: "edit", edits: [{ path, written: new_text, replaced: old_text ?? "" }] };
      const result = await toolContext.act(action, async () => {
        const { failed, text } = await toolContext.toolProcess.ask({
          op: "edit",
          path,
          old: old_text || undefined,
          text: new_text,
        });
        return { failed, output: "", result: failed ? { error: `The write did not happen. ${text}` } : { done: text } };
      });
      toolContext.unwritten[result.error === undefined ? "delete" : "add"](path);
      return result;
    },
  ),
  run_trial: tool(
    "Test your changes so far, exactly as they will be judged.",
    {},
    async (_, { reality, ports, actor, start, signal }) => {
      const tree = await reality.snapshot();
      if (tree === start) return { error: "No file has been changed yet." };
      const [{ verdict, outcome, feedback } = {}] = await ports.judge([{ actor, tree }], 1, signal);
      return { verdict, would_count: outcome === "won", report: feedback };
    },
  ),
  search: tool(
    "Search this repository's proven lessons and past trials, by some words or an error.",
    { query: z.string() },
    async ({ query }, { ports }) => ({
      found: await ports.lessonSource.search(query),
    }),
  ),
  load_skill: tool("Read the steps of a skill.", { name: z.string() }, async ({ name }, { ports }) => {
    const skills = ports.lessonSource.skills();
    const skill = skills.find((each) => each.name === name);
    return skill
      ? { skill: skill.text }
      : { error: `There is no such skill. There are: ${skills.map((each) => each.name).join(", ") || "none"}.` };
  }),
  delegate: tool(
    "Hand a part of the work to a sub-agent, in its own copy of your files and with a share of your budget. It knows only what you write here.",
    {
      goal: z.string(),
      budget_share: z.optional(about(z.number().check(z.gte(0.05), z.lte(0.9)), "Default 0.3")),
      keep_changes: z.optional(about(z.boolean(), "Bring its changes into your files. Default true")),
    },
    ({ goal, budget_share = 0.3, keep_changes = true }, toolContext) =>
      toolContext.delegate({ goal, share: budget_share, keep: keep_changes }),
  ),
  give_up: tool(
    "Stop, and say why the task cannot be done. That is better than a change that only looks right.",
    { reason: z.string() },
    async ({ reason }, toolContext) => {
      toolContext.ending = { stop: "gave_up", said: reason };
      return { done: "Noted." };
    },
  ),
};
