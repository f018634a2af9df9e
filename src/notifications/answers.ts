/** What a receiver's answer means for a message. */
import { z } from 'zod';

export interface SendFailure {
  /** For a person. It holds no secret. */
  why: string;
  /** Sending the same message again would be refused again. */
  isFinal?: boolean;
  /** How long the receiver asks to be left alone. */
  waitMs?: number;
  /** The id that a Telegram chat has now. */
  movedTo?: string;
}

const FINAL_STATUSES = [400, 413, 422];
const BUSY_STATUSES = [429, 503];
/** Telegram answers a wrong token with a bare "Unauthorized" or "Not Found". */
const WRONG_TOKEN_STATUSES = [401, 404];
/** Leaves room for our own words in the 200 characters that a channel keeps. */
const MAX_REASON_LENGTH = 140;

const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const TelegramAnswer = z.object({
  ok: lenient(z.boolean()),
  description: lenient(z.string()),
  parameters: lenient(z.object({ migrate_to_chat_id: lenient(z.int()), retry_after: lenient(z.number().positive()) })),
});

/** `body` is the answer's JSON, if it had any. */
export function telegramFailure(status: number, body: unknown, token: string): SendFailure | undefined {
  const answer = TelegramAnswer.safeParse(body).data;
  // Such as a proxy's error page. Telegram has not judged the message, so it is kept.
  if (!answer) return { why: `The answer was not Telegram's (HTTP ${status}).` };
  if (status < 300 && answer.ok !== false) return undefined;

  const reason = shownReason(answer.description ?? '', token) || `HTTP ${status}`;
  const why = `Telegram answered "${reason}".`;
  const { migrate_to_chat_id: movedTo, retry_after: waitS } = answer.parameters ?? {};
  if (movedTo) return { why, movedTo: String(movedTo) };
  if (waitS) return { why: `${why} It asks for a wait of ${waitS} s.`, waitMs: waitS * 1000 };
  if (WRONG_TOKEN_STATUSES.includes(status)) return { why: `${why} Check the bot's token.` };
  return { why, isFinal: FINAL_STATUSES.includes(status) };
}

/** `retryAfter` is the header of that name: seconds, or a date. */
export function webhookFailure(status: number, retryAfter: string | null, nowMs: number): SendFailure | undefined {
  if (status < 300) return undefined;
  const why = `It answered HTTP ${status}.`;
  if (retryAfter && BUSY_STATUSES.includes(status)) {
    const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - nowMs;
    if (waitMs > 0) return { why: `${why} It asks for a wait of ${Math.ceil(waitMs / 1000)} s.`, waitMs };
  }
  return { why, isFinal: FINAL_STATUSES.includes(status) };
}

/** A relay may quote the URL, with the token's colon escaped or not. What follows the colon is the secret. */
function shownReason(description: string, token: string): string {
  return description
    .replaceAll(token.slice(token.indexOf(':') + 1), '[hidden]')
    .replace(/[\p{C}\p{Z}]+/gu, ' ')
    .trim()
    .slice(0, MAX_REASON_LENGTH);
}
