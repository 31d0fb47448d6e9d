import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod/mini";
import { DojoError } from "../../core/errors.ts";
import { objectId, ownId } from "../../core/result-schema.ts";

/** Its number changes with the messages, so that a worker never takes a job that it would misread. */
export const QUEUE = "trials-2";
export const PREFIX = "dojo";

const MB = 2 ** 20;
const LARGEST_MESSAGE_BYTES = 128 * MB;
export const LARGEST_PACK_BYTES = 256 * MB;
export const MOST_OBJECTS_ASKED = 50_000;

/** A request, inbox or pack expires this long after it was last renewed, so a client that dies leaves no code behind. */
export const LEASE_S = 30;
export const BEAT_MS = 1000;

export const KEYS = {
  /** Some worker is running. */
  presence: `${PREFIX}:${QUEUE}-presence`,
  /** What to do. A job is wanted for as long as this is there. */
  request: (job: string): string => `${PREFIX}:order:${job}`,
  /** A list of the messages to one client. */
  inbox: (client: string): string => `${PREFIX}:inbox:${client}`,
  /** A list that receives one pack of Git objects. */
  pack: (request: string): string => `${PREFIX}:pack:${request}`,
};

export { objectId, ownId };
export const workerName = z.string().check(z.regex(/^[\w.:@-]{1,100}$/));

/** All that the queue itself holds of a job. */
export const ticketSchema = z.object({ job: ownId, client: ownId });
export type Ticket = z.infer<typeof ticketSchema>;

const from = { job: ownId, worker: workerName };
/** A `news` message holds progress. */
export const messageSchema = z.discriminatedUnion("kind", [
  z.object({ ...from, kind: z.enum(["news", "answer"]), body: z.unknown() }),
  z.object({
    ...from,
    kind: z.literal("wants"),
    request: ownId,
    objects: z.array(objectId).check(z.minLength(1), z.maxLength(MOST_OBJECTS_ASKED)),
  }),
]);

export function encode(value: unknown): Buffer {
  const bytes = Buffer.from(JSON.stringify(value));
  if (bytes.length <= LARGEST_MESSAGE_BYTES) return gzipSync(bytes, { level: 1 });
  throw new DojoError(
    "remote",
    `The trial's record is larger than the ${LARGEST_MESSAGE_BYTES / MB} MB that can travel.`,
    "Make the command print less, lower --repeat, or run it without --remote.",
  );
}

export function decode(bytes: Buffer): unknown {
  try {
    return JSON.parse(gunzipSync(bytes, { maxOutputLength: LARGEST_MESSAGE_BYTES }).toString());
  } catch {
    throw malformed(`it is not compressed JSON of at most ${LARGEST_MESSAGE_BYTES / MB} MB`);
  }
}

export function validate<Schema extends z.ZodMiniType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw malformed(`${result.error.issues[0]?.path.join(".").slice(0, 100) || "its form"} is not valid`);
}

export function malformed(problem: string): DojoError {
  return new DojoError(
    "remote",
    `A message from Redis was refused: ${problem}.`,
    "Run the same version of Dojo on the client and the workers, and let nothing else write to the keys dojo:*.",
  );
}
