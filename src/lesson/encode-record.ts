import { digest } from "../core/digest.ts";
import { isObject } from "../core/json.ts";
import { type EncodedRecord, RECORD_FORMAT, type RecordBody } from "../core/records.ts";

export const LARGEST_RECORD_BYTES = 256 * 1024;

/** Keys are sorted, so that equal content has one text and one id. */
export function encodeRecord(body: RecordBody): EncodedRecord {
  const sorted = (_: string, value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const text = `${JSON.stringify({ ...body, format: RECORD_FORMAT }, sorted)}\n`;
  return encodedAs(digest(text), text, body);
}

export function encodedAs(id: string, text: string, body: RecordBody): EncodedRecord {
  return { id, lesson: body.kind === "claim" ? id : body.lesson, text, body };
}
