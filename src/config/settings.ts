import * as z from "zod/mini";
import { CLIENTS, MCP_TOOLS } from "../core/clients.ts";
import { DURATION_EXAMPLES, parseDurationMs } from "../core/duration.ts";
import { services } from "./services.ts";

export const MOST_REPEATS = 1000;

export const text = (error: string) => z.string({ error }).check(z.regex(/\S/, { error }));
export const list = (error: string) => z.array(text(error), { error });

const COMMAND = 'a shell line such as "npm test", or a list such as ["npm", "test"]';
// As copied from a web page. The shell would look for one program with the whole line as its name.
const isSpaced = (line: unknown): boolean => typeof line !== "string" || !/^[^ \u00a0]*\u00a0/.test(line);
export const command = z
  .union([text(COMMAND), list(COMMAND).check(z.minLength(1, { error: COMMAND }))], { error: COMMAND })
  .check(z.refine(isSpaced, { error: "ordinary spaces, and this has a no-break space" }));

const DURATION = `a time in quotes, ${DURATION_EXAMPLES}`;
export const duration = z.pipe(
  z.pipe(text(DURATION), z.transform(parseDurationMs)),
  z.number({ error: DURATION }).check(z.positive({ error: DURATION })),
);

const REPEAT = `a whole number from 1 to ${MOST_REPEATS}, with no quotes`;

const TOKENS = "a whole number from 100 to 100000, with no quotes";
const CLIENT_LIST = `a list of some of ${CLIENTS.map((name) => `"${name}"`).join(", ")}`;

const TOOL_LIST = `a list of some of ${MCP_TOOLS.map((name) => `"${name}"`).join(", ")}`;
export const mcpTools = z.array(z.enum(MCP_TOOLS, { error: TOOL_LIST }), { error: TOOL_LIST });

const SCHEDULES = 'tables headed [[schedules]], each with a name, a cron such as "0 3 * * *", and a run such as "sync"';
const schedule = z.strictObject(
  { name: text(SCHEDULES), cron: text(SCHEDULES), run: text(SCHEDULES), timezone: z.optional(text(SCHEDULES)) },
  { error: SCHEDULES },
);
export const schedules = z.array(schedule, { error: SCHEDULES });
export type Schedule = z.infer<typeof schedule>;

/** Each error names what the setting takes. Durations come out in milliseconds. */
export const settingsSchema = z.partial(
  z.strictObject({
    command,
    setup: command,
    services,
    tests: list('a list of patterns such as ["e2e/**", "!test/lib/**"]'),
    known_failing: list('a list of test names or files such as ["test/slow.test.js"]'),
    ignore_existing: z.boolean({ error: "true or false, with no quotes" }),
    junit: text('a path or pattern such as "reports/*.xml"'),
    holdout: list('a list of commands or paths such as ["~/checks/my-project"]'),
    checks: list('a list of shell lines such as ["./scripts/healthy.sh"]'),
    carry: list('a list of patterns such as ["config/local.json"]'),
    variables: list('a list of names such as ["DATABASE_URL"]'),
    timeout: duration,
    repeat: z.int({ error: REPEAT }).check(z.gte(1, { error: REPEAT }), z.lte(MOST_REPEATS, { error: REPEAT })),
    clients: z.array(z.enum(CLIENTS, { error: CLIENT_LIST }), { error: CLIENT_LIST }),
    mcp_tools: mcpTools,
    schedules,
    context_tokens: z.int({ error: TOKENS }).check(z.gte(100, { error: TOKENS }), z.lte(100_000, { error: TOKENS })),
    isolation: z.enum(["auto", "portable"], { error: '"auto" or "portable"' }),
  }),
);

export type Settings = z.infer<typeof settingsSchema>;
export const SETTING_NAMES = Object.keys(settingsSchema.shape) as (keyof Settings)[];
