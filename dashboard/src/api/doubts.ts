import { ulid } from 'ulid';
import { Refusal } from './client';

/** The refusals that come with a request's known outcome, or that name the request which has the key. */
const CONCLUSIVE = ['not_sent', 'trade_rejected', 'not_executed', 'not_done', 'limit_exceeded', 'key_reused'];

const CHANGED_SINCE =
  'This was not sent: an earlier one, whose answer was lost, did arrive. See under Requests what became of it first.';

export const mayHaveBeenTaken = (error: unknown) =>
  error instanceof Refusal && (error.status ?? 500) >= 500 && !CONCLUSIVE.includes(error.code ?? '');

/**
 * Makes a call under an idempotency key that lasts until its outcome is known, even if its dialog is closed or the page
 * is loaded again. So asking for the same `trade` again asks for the same request, not for a second.
 */
export async function once<Answer>(
  trade: string,
  call: (header: { 'Idempotency-Key': string }) => Promise<Answer>,
): Promise<Answer> {
  const name = `key of ${trade}`;
  const key = sessionStorage.getItem(name) ?? ulid();
  sessionStorage.setItem(name, key);
  try {
    const answer = await call({ 'Idempotency-Key': key });
    sessionStorage.removeItem(name);
    return answer;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (CONCLUSIVE.includes(error.code ?? '')) sessionStorage.removeItem(name);
    if (error.code === 'key_reused') error.message = CHANGED_SINCE;
    if (mayHaveBeenTaken(error))
      error.message += ' It may have been taken. Asking again here is safe, and Requests shows it if it was.';
    throw error;
  }
}
