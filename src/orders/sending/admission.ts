/** Which requests may join an account's unresolved ones, and which may pass them. */
import { Clock } from '../../clock/clock.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { ApiError } from '../../platform/errors.js';
import type { Ticket } from '../../trading/records.js';
import type { StoredRequest } from '../requests/request.entity.js';

const MAX_BLOCKERS_NAMED = 20;
/** Few, since a close whose time comes meanwhile has to wait for the next look. */
const MAX_EXITS_IN_A_ROW = 10;
/** Between the gateway's machines. */
const MAX_CLOCK_DIFFERENCE_MS = 60_000;

type Brief = Pick<StoredRequest, 'id' | 'stage' | 'exposure' | 'symbol'> & Partial<Pick<StoredRequest, 'notBefore'>>;

export function isUnknownEntry({ stage, exposure }: Brief): boolean {
  return stage === 'unknown' && exposure === 'entry';
}

/**
 * An account's requests that can go now: what is being sent, then exits, then the rest in order of arrival.
 * An entry is left out while another on its symbol is unknown, and a close until its time has come.
 */
export function inSendingOrder<Request extends Brief>(
  unresolved: readonly Request[],
  nowMs = Clock.nowMs(),
): Request[] {
  const blocked = new Set(unresolved.filter(isUnknownEntry).map(({ symbol }) => symbol));
  const rank = ({ stage, exposure }: Brief) => (stage === 'sending' ? 0 : exposure === 'exit' ? 1 : 2);
  const waits = ({ exposure, symbol, notBefore }: Brief) =>
    (exposure === 'entry' && blocked.has(symbol)) || (notBefore?.getTime() ?? 0) > nowMs;
  return unresolved
    .filter((request) => request.stage === 'sending' || (request.stage === 'queued' && !waits(request)))
    .sort((a, b) => rank(a) - rank(b) || (a.id < b.id ? -1 : 1));
}

/**
 * Those of `waiting`, which is in sending order, that can go one after another without a new look at what waits: the
 * first, or a row of exits. Whatever arrives meanwhile would go after those anyway.
 */
export function nextToSend<Request extends Brief>(waiting: readonly Request[]): Request[] {
  const end = waiting.findIndex(({ stage, exposure }) => stage !== 'queued' || exposure !== 'exit');
  return waiting.slice(0, Math.min(end === -1 ? waiting.length : Math.max(end, 1), MAX_EXITS_IN_A_ROW));
}

/** One that was made later than now comes from before the clock was set back, so its deadline means nothing. */
export function isOverdue({ expiresAt, createdAt }: StoredRequest, nowMs: number): boolean {
  return expiresAt.getTime() <= nowMs || createdAt.getTime() - nowMs > MAX_CLOCK_DIFFERENCE_MS;
}

export function refuseEntry(entry: Brief, unresolved: readonly Brief[]): ApiError | undefined {
  const blockers = unresolved.filter((other) => isUnknownEntry(other) && other.symbol === entry.symbol);
  return blockers.length > 0 ? symbolBusy(blockers, 'An earlier entry on this symbol may have executed.') : undefined;
}

/** The identifiers of the positions that a request closes. */
export function positionsClosedBy({ intent }: Pick<StoredRequest, 'intent'>): Ticket[] {
  if (intent.kind === 'close_by') return [intent.identifier, intent.identifier_by];
  return intent.kind === 'close' ? [intent.identifier] : [];
}

/**
 * The database's own guard covers only the first position of a close-by. That is enough: close-by exists on hedging
 * accounts alone, where a second close can open nothing.
 */
export function closesOfSamePosition(close: StoredRequest, outstanding: readonly StoredRequest[]): StoredRequest[] {
  const closing = positionsClosedBy(close);
  return outstanding.filter((other) => positionsClosedBy(other).some((identifier) => closing.includes(identifier)));
}

/**
 * Whether a close of the whole position may follow this close without waiting for its outcome, which can take minutes.
 * A partial close never may: if both executed, they would close twice the part.
 */
export function mayBeFollowed(
  { stage, handedAt, settledAt }: StoredRequest,
  patienceMs: number,
  nowMs: number,
): boolean {
  return stage === 'unknown' || (!settledAt && handedAt !== null && hasElapsed(handedAt, patienceMs, nowMs));
}

/**
 * When the close that follows these may go. On a netting account two closes that both execute can open the other side,
 * so the first gets some time to show.
 */
export function followsAt(earlier: readonly StoredRequest[], patienceMs: number, nowMs: number): Date {
  const lastMs = Math.max(...earlier.map(({ handedAt }) => handedAt?.getTime() ?? nowMs));
  return new Date(Math.min(lastMs, nowMs) + 2 * patienceMs);
}

/**
 * A tightened stop goes ahead of other requests, but not of an earlier change to the same stop: sent second, that one would
 * undo it. Returns the first such change.
 */
export function earlierStopChange(request: StoredRequest, queued: readonly StoredRequest[]): StoredRequest | undefined {
  const stopOf = ({ intent }: StoredRequest) =>
    intent.kind === 'levels' && intent.sl !== undefined && intent.identifier;
  const position = stopOf(request);
  const earlier = queued.filter((other) => position && other.id < request.id && stopOf(other) === position);
  return earlier.sort((a, b) => (a.id < b.id ? -1 : 1))[0];
}

export function symbolBusy(blockers: readonly Pick<Brief, 'id' | 'stage'>[], cause: string): ApiError {
  const blocking = blockers
    .slice(0, MAX_BLOCKERS_NAMED)
    .map(({ id, stage }) => ({ request: id, state: stage === 'unknown' ? 'unknown' : 'pending' }));
  return new ApiError(
    'symbol_busy',
    `${cause} Nothing was stored or sent. Wait until that request settles, then decide again. The field \`blocking\` names it.`,
    {
      fields: { not_sent: true, blocking },
      // A pending request ends within moments. Nobody can say when an unknown one will.
      retryAfterS: blockers.some(({ stage }) => stage === 'unknown') ? undefined : 1,
    },
  );
}
