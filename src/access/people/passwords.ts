import { hash, verify } from '@node-rs/argon2';
import pLimit from 'p-limit';
import { ApiError } from '../../platform/errors.js';

/** The library's algorithm is Argon2id. These are the lowest costs that OWASP advises for it. */
const COSTS = { memoryCost: 19 * 1024, timeCost: 2, parallelism: 1 };
const MAX_WAITING = 50;

/** One at a time, so that a flood of sign-ins cannot take the cores from trading. */
const turns = pLimit(1);

function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  if (turns.pendingCount < MAX_WAITING) return turns(work);
  throw new ApiError('engine_busy', 'Too many people are signing in at once. Try again.', { retryAfterS: 2 });
}

/** Keyboards differ in how they compose an accented letter. */
const composed = (password: string) => password.normalize('NFKC');

export function hashPassword(password: string): Promise<string> {
  return inTurn(() => hash(composed(password), COSTS));
}

/** Takes as long without a hash as with one, so that the time does not tell who has an account. */
export async function isPassword(password: string, stored: string | null | undefined): Promise<boolean> {
  if (stored) return inTurn(() => verify(stored, composed(password)));
  await hashPassword(password);
  return false;
}
