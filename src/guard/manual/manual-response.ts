/** What a breach made in MT5 calls for: one notice, and by the owner's choice a stop or a close. */
import { whyBarred } from '../../trading/breach-wording.js';
import { difference } from '../../trading/grid.js';
import type { Breach, Limits } from '../../trading/limits.js';
import { plainName } from '../../trading/vocabulary.js';
import { termFor } from '../../wording/terms.js';
import type { LossNotice } from '../losses/loss-response.js';
import type { ManualTrade } from './authorship.js';
import type { SeenTrade } from './seen-trades.js';
import type { Verdict } from './verdict.js';

/** Traders open a position first and drag its stop in afterwards. */
export const GRACE_MS = 30_000;

/** What Fillgate still has to do about a breach. */
export interface Remedy {
  /** Unique on the account. The keys of its requests are made from it, so that none is sent twice. */
  id: string;
  trade: ManualTrade;
  /** `await_stop` becomes `close`, unless the trade has a stop within the limits when it is due. */
  step: 'await_stop' | 'close' | 'set_stop';
  dueAtMs: number;
  /** For a close: the lots of a netted position that are not this trade's. */
  keepLots: number;
  /** For `set_stop`: the stop to put back, in place of the default one. */
  sl?: number;
  attempts: number;
}

interface Occasion {
  id: string;
  limits: Limits;
  madeMs: number;
  nowMs: number;
  /** The lots of the same position that are about to be closed for earlier breaches. */
  closingLots: number;
}

export function remedyFor(trade: ManualTrade, verdict: Verdict, occasion: Occasion): Remedy | undefined {
  const { id, limits, madeMs, nowMs, closingLots } = occasion;
  const step = stepFor(trade, verdict, limits);
  if (!step) return undefined;
  const dueAtMs = step === 'await_stop' ? Math.min(madeMs, nowMs) + GRACE_MS : nowMs;
  const held = trade.kind === 'entry' ? (trade.addedTo?.lots ?? 0) : 0;
  return { id, trade, step, dueAtMs, keepLots: Math.max(0, difference(held, closingLots)), attempts: 0 };
}

function stepFor(
  { on, kind }: ManualTrade,
  { ofStop, ...verdict }: Verdict,
  limits: Limits,
): Remedy['step'] | undefined {
  // Firms forbid closing around news, so that would be worse than the wider stop.
  const ofTrade = kind === 'change' && !on.isPending && verdict.ofTrade?.rule === 'news' ? undefined : verdict.ofTrade;
  const { on_manual_breach: action = 'notify', default_stop: defaultStop } = limits;
  if (action === 'set_stop') return ofStop && defaultStop && 'set_stop';
  if (action === 'notify' || !(ofTrade ?? ofStop)) return undefined;
  if (ofTrade) return 'close';
  // The guard would not have refused this trade, but given it a stop.
  if (ofStop?.rule === 'default_stop') return 'set_stop';
  return on.sl ? 'close' : 'await_stop';
}

const lotsOf = (lots: number) => `${lots} ${lots === 1 ? 'lot' : 'lots'}`;

/** As in "the buy position 5001 on EURUSD". */
export function nameOf({ isPending, side, ticket, symbol }: SeenTrade): string {
  return `the ${isPending ? `pending ${side} order` : `${side} position`} ${ticket} on ${plainName(symbol)}`;
}

function whatWasDone(trade: ManualTrade): string {
  const { on } = trade;
  if (trade.kind === 'entry') {
    if (trade.addedTo) return `adding ${lotsOf(trade.lots)} to ${nameOf(on)}`;
    return `${on.isPending ? 'placing' : 'opening'} ${nameOf(on)} with ${lotsOf(trade.lots)}`;
  }
  if (on.isPending && on.price !== trade.before.price) return `moving ${nameOf(on)}`;
  return `${on.sl ? 'widening' : 'removing'} the stop loss of ${nameOf(on)}`;
}

function whatFollows(remedy: Remedy | undefined, nowMs: number): string {
  if (!remedy) return 'Fillgate leaves it as it is.';
  const { step, trade, dueAtMs } = remedy;
  if (step === 'set_stop') return 'Fillgate is giving it the default stop loss.';
  const what = trade.kind === 'entry' && trade.addedTo ? 'the added lots' : 'it';
  const [ends, ending] = trade.on.isPending ? ['cancels', 'cancelling'] : ['closes', 'closing'];
  if (dueAtMs <= nowMs) return `Fillgate is ${ending} ${what}.`;
  const seconds = Math.ceil((dueAtMs - nowMs) / 1000);
  return `Fillgate ${ends} ${what} in ${seconds} seconds, unless there is a stop loss within the limits by then.`;
}

export function breachNotice(
  account: string,
  trade: ManualTrade,
  breach: Breach,
  remedy: Remedy | undefined,
  { id, nowMs }: Occasion,
): LossNotice {
  const limit = `the limit "${termFor(breach.rule) ?? breach.rule}"`;
  return {
    kind: 'manual_breach',
    subject: `${account}:${id}`,
    message: `In MT5, ${whatWasDone(trade)} broke ${limit}. ${whyBarred(breach)} ${whatFollows(remedy, nowMs)}`,
    facts: { symbol: trade.on.symbol, ticket: trade.on.ticket, reason: breach.rule },
  };
}
