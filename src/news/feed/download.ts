import fetch, { FetchError } from 'node-fetch';
import { Clock } from '../../clock/clock.js';
import { VERSION } from '../../platform/version.js';

const TIMEOUT_MS = 10_000;
const MAX_BYTES = 1024 * 1024;
const LONGEST_WAIT_MS = 86_400_000;

/** A problem never quotes the URL, which can hold a key, or the answer, which is text from outside. */
export type Download = ({ body: string } | { problem: string }) & { retryAfterMs: number };

/**
 * The operator chose the URL, so it may be a private address, such as a mirror of their own. A redirect is the other
 * side's choice, and is not followed.
 */
export async function download(url: string, stopping: AbortSignal): Promise<Download> {
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, stopping, Clock.abortAfter(TIMEOUT_MS)]);
  const headers = { accept: 'application/json', 'user-agent': `Fillgate/${VERSION}` };
  try {
    const answer = await fetch(url, { headers, signal, redirect: 'manual', size: MAX_BYTES });
    const retryAfterMs = waitAskedFor(answer.headers.get('retry-after') ?? '', Clock.nowMs());
    if (answer.status === 200) return { body: await answer.text(), retryAfterMs };
    return { problem: `The news feed answered with status ${answer.status}.`, retryAfterMs };
  } catch (error) {
    const isTooLarge = error instanceof FetchError && error.type === 'max-size';
    const why = isTooLarge ? 'answered with more than 1 MB' : signal.aborted ? 'took too long' : 'could not be reached';
    return { problem: `The news feed ${why}.`, retryAfterMs: 0 };
  } finally {
    // Closes the connection of an answer that was not read.
    done.abort();
  }
}

/** `Retry-After` is a number of seconds or a date. */
function waitAskedFor(header: string, nowMs: number): number {
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - nowMs;
  return waitMs > 0 ? Math.min(waitMs, LONGEST_WAIT_MS) : 0;
}
