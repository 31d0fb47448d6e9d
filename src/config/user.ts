import { isAbsolute, join, resolve } from "node:path";
import * as z from "zod/mini";
import { readText, realPathOf } from "../core/files.ts";
import { expandHome, userConfigFolder } from "../core/home.ts";
import { duration, list, mcpTools, schedules, text } from "./settings.ts";
import { TomlFile } from "./toml.ts";

const WINDOW = "a number of tokens, 1000 at least, with no quotes";
const MARKS = "a list of shares such as [0.7, 0.9]";
const SERVER =
  "tables headed [mcp_servers.NAME], each with a command or a url, and perhaps args, env, include and exclude";

const mcpServer = z
  .strictObject(
    {
      command: z.optional(text(SERVER)),
      url: z.optional(z.url({ error: SERVER })),
      args: z.optional(list(SERVER)),
      env: z.optional(z.record(z.string(), z.string({ error: SERVER }), { error: SERVER })),
      include: z.optional(list(SERVER)),
      exclude: z.optional(list(SERVER)),
    },
    { error: SERVER },
  )
  .check(z.refine(({ command, url }) => (command === undefined) !== (url === undefined), { error: SERVER }));
export type McpServerSettings = z.infer<typeof mcpServer>;

/** What a repository must not be able to choose for itself. */
const userSchema = z.partial(
  z.strictObject({
    sandbox_read: list('a list of paths such as ["~/tools/sdk"]'),
    schedules,
    webhook: z.url({ protocol: /^https?$/, error: "a URL in quotes" }),
    webhook_format: z.enum(["json", "slack", "feishu"], { error: '"json", "slack" or "feishu"' }),
    unsandboxed: list('a list of repositories such as ["~/work/shop"]'),
    mcp_tools: mcpTools,
    redis_url: text('a URL such as "redis://queue.internal:6379"'),
    agent: text('a client\'s name or a shell line, such as "codex"'),
    model: text("a model's name in quotes"),
    model_url: text('a URL such as "http://localhost:11434/v1"'),
    model_provider: z.enum(["openai", "anthropic"], { error: '"openai" or "anthropic"' }),
    model_tool_calls: z.enum(["native", "text"], { error: '"native" or "text"' }),
    model_timeout: duration,
    model_window: z.int({ error: WINDOW }).check(z.gte(1000, { error: WINDOW })),
    budget_warnings: z.array(z.number({ error: MARKS }).check(z.gt(0, { error: MARKS }), z.lte(1, { error: MARKS })), {
      error: MARKS,
    }),
    mcp_servers: z.record(z.string(), mcpServer, { error: SERVER }),
    chaos_hosts: list('a list of host names such as ["db.test.internal"]'),
  }),
);

export type UserSettings = z.infer<typeof userSchema>;

export function userSettingsPath(): string {
  return join(userConfigFolder(), "config.toml");
}

export function userSettings(): UserSettings {
  const path = userSettingsPath();
  return new TomlFile(readText(path) ?? "", path, "bad_settings").settings(userSchema);
}

/** Whether the user lets what agents supply run in this checkout with no sandbox. */
export function isUnsandboxed(root: string): boolean {
  return (userSettings().unsandboxed ?? [])
    .map(expandHome)
    .some((path) => isAbsolute(path) && realPathOf(resolve(path)) === root);
}
