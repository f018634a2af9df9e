/** One round of closing out: which cancels and closes to send, given what is open and what was tried. */
import { backOffMs } from '../../platform/back-off.js';
import { hasElapsed } from '../../platform/elapsed.js';
import { nextCloseLots, type VolumeRules } from '../../trading/grid.js';
import { compareTickets, type Order, type Position, type Ticket } from '../../trading/records.js';
import { isMarketType } from '../../trading/vocabulary.js';
import type { StoredRequest } from '../requests/request.entity.js';
import { SUCCEEDED, UNRESOLVED, stateOf } from '../requests/stages.js';
import { mayBeFollowed, positionsClosedBy } from '../sending/admission.js';
import type { Trade } from '../sending/new-request.js';

/** Between the attempts to close one position. */
export const CLOSE_BACK_OFF = { firstMs: 500, maxMs: 15_000 };

export interface SweepState {
  /** The prefix of the idempotency keys of this sweep's requests, as `fg:<kind>:<id>`. */
  cause: string;
  positions: Position[];
  orders: Order[];
  /** The sweep's latest request for each position and order. */
  attempts: StoredRequest[];
  /** The account's outstanding closes and pending cancels, whoever made them. */
  outstanding: StoredRequest[];
  volumeRules: ReadonlyMap<string, VolumeRules>;
  /** By identifier, the most that may be closed of a position. Without an entry, all of it. */
  lotLimits?: ReadonlyMap<Ticket, number>;
  fifo: boolean;
  retry: 'never' | 'after_back_off' | 'at_once';
  comment: string;
  deviation: number;
  /** If left out, each close carries its position's magic number. */
  magic?: Ticket;
  /** How long a close may go unanswered before a close of the whole position is sent after it. */
  patienceMs: number;
  now: Date;
}

export interface SweepPlan {
  /** In the order in which to send them. */
  steps: (Trade & { key: string })[];
  /** Earlier requests that are doing the job already. */
  awaited: StoredRequest[];
  /** An unclear close will be followed by another in a moment. */
  followsSoon?: true;
}

export function planSweep(state: SweepState): SweepPlan {
  const plan: SweepPlan = { steps: [], awaited: [] };
  // An attempt that ended between the reads of these two lists is only in `attempts`, where it still shows as pending.
  const outstanding = [...state.attempts.filter(({ stage }) => stateOf(stage) === 'pending'), ...state.outstanding];

  // Pending orders are cancelled first, or one could fill after the closes.
  for (const { ticket, symbol, type } of state.orders) {
    // A market order that is being filled cannot be cancelled. Its position is closed in a later round.
    if (isMarketType(type) || type === 'close_by') continue;
    const cancel = outstanding.find(({ intent }) => intent.kind === 'cancel' && intent.order === ticket);
    const key = cancel ? undefined : nextKey(state, `o${ticket}`);
    if (cancel) plan.awaited.push(cancel);
    if (key) plan.steps.push({ key, intent: { kind: 'cancel', order: ticket, symbol } });
  }

  // A FIFO account closes a symbol's positions oldest first. While an older one stays open, closes of newer ones would
  // be rejected.
  const heldSymbols = new Set<string>();
  for (const position of state.positions.toSorted(oldestFirst)) {
    const { ticket, identifier, symbol, type: side } = position;
    if (state.fifo && heldSymbols.has(symbol)) continue;

    const rules = state.volumeRules.get(symbol);
    const lots = Math.min(position.volume, state.lotLimits?.get(identifier) ?? Infinity);
    const volume = rules ? nextCloseLots(lots, rules) : lots;
    const closesAll = lots === position.volume;
    const closes = outstanding.filter((request) => positionsClosedBy(request).includes(identifier));
    const isFree = closes.every((close) => closesAll && mayBeFollowed(close, state.patienceMs, state.now.getTime()));
    const key = isFree ? nextKey(state, `p${identifier}`) : undefined;
    if (!key) plan.awaited.push(...closes);
    if (!key && isFree && lastAttempt(state, `p${identifier}`)?.settledAt === null) plan.followsSoon = true;
    if (key) {
      const { comment, deviation, magic = position.magic } = state;
      const terms = { volume, comment, deviation, magic };
      plan.steps.push({
        key,
        intent: { kind: 'close', position: ticket, identifier, symbol, side, ...terms },
        position,
        closesAll,
      });
    }
    if (!key || volume < position.volume) heldSymbols.add(symbol);
  }
  return plan;
}

function oldestFirst(a: Position, b: Position): number {
  return a.time_msc - b.time_msc || compareTickets(a.identifier, b.identifier);
}

function lastAttempt({ cause, attempts }: SweepState, target: string): StoredRequest | undefined {
  return attempts.find((request) => request.idempotencyKey?.startsWith(`${cause}:${target}:`));
}

/**
 * The key of the next attempt, or undefined if none is due. Keys are `<cause>:<target>:<attempt>`, so two sweepers that
 * see the same state choose the same key and make one request. A retry needs a new number, since the old key would
 * replay its rejection.
 */
function nextKey(state: SweepState, target: string): string | undefined {
  const { cause, retry, now } = state;
  const prefix = `${cause}:${target}:`;
  const keyOf = (attempt: number) => prefix + String(attempt).padStart(6, '0');
  const last = lastAttempt(state, target);
  if (!last) return keyOf(0);

  const attempt = Number(last.idempotencyKey?.slice(prefix.length));
  // What is left of a position is closed at once. An order that is still listed after its cancel is only lagging.
  if (SUCCEEDED.includes(last.stage) && last.intent.kind === 'close') return keyOf(attempt + 1);
  // The broker did not refuse this one: the position grew while it waited. So it is tried again at once.
  if (last.result?.kind === 'refusal' && last.result.reason === 'position_changed') return keyOf(attempt + 1);

  const rested = hasElapsed(last.settledAt ?? last.createdAt, backOffMs(CLOSE_BACK_OFF, attempt), now);
  // An unclear close was not refused, so even a sweep that tries each once goes on from it.
  const isUnclear = last.intent.kind === 'close' && UNRESOLVED.includes(last.stage);
  return retry === 'at_once' || ((retry === 'after_back_off' || isUnclear) && rested) ? keyOf(attempt + 1) : undefined;
}
