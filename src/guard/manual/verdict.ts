/** Judges a trade made in MT5 as the guard would have judged it when it was made. */
import type { Pricer } from '../../market/risk-pricing.service.js';
import type { Calendar } from '../../news/calendar.js';
import { netLots } from '../../trading/exposure.js';
import { difference, roundMoney, sum } from '../../trading/grid.js';
import type { IntentOf } from '../../trading/intent.js';
import { LOSS_RULES, type Breach, type Limits, type LossGauges } from '../../trading/limits.js';
import { compareTickets, type Deal, type Position, type Ticket } from '../../trading/records.js';
import { tradingDay } from '../calendar.js';
import type { AccountSnapshot } from '../checks/account-snapshot.js';
import { assessChange, assessEntry } from '../checks/assessment.js';
import { judgeWithoutTerminal } from '../checks/judge.js';
import { stakesIn } from '../checks/stakes.js';
import type { ProgressBar } from '../losses/progress.js';
import { newsBreach } from '../news/news-breach.js';
import { currenciesOf } from '../news/news-rules.js';
import type { ManualTrade } from './authorship.js';

/** The limits that a stop, or a nearer one, can put right. */
const STOP_RULES = ['require_stop', 'max_risk_per_trade', 'max_open_risk', ...LOSS_RULES] as const;

export interface Verdict {
  /** A limit that it breaks whatever its stop. */
  ofTrade?: Breach;
  /** A limit that it breaks for want of a stop, or by how far away that is. */
  ofStop?: Breach;
}

export interface Circumstances {
  limits: Limits;
  /** The account as it is now. */
  snapshot: AccountSnapshot;
  pricer: () => Promise<Pricer>;
  /** Checks `no_opposite_positions`, which can need the stored requests. */
  judgeSide: (intent: IntentOf<'place'>, snapshot: AccountSnapshot) => Promise<Breach | undefined>;
  /** Undefined without a news rule. */
  calendar: Calendar | undefined;
  madeMs: number;
  /** The account's deals since the trade, without its own. */
  laterDeals: readonly Deal[];
  /** By ticket, the lots that are about to be closed for an earlier breach. They are not held against this trade. */
  closing: ReadonlyMap<Ticket, number>;
  /** The entries of its day before it, whoever made them. */
  entriesBefore: number;
}

export async function judgeManual(trade: ManualTrade, circumstances: Circumstances): Promise<Verdict> {
  const { limits, madeMs, snapshot: now } = circumstances;
  const snapshot = trade.kind === 'entry' ? beforeEntry(trade, circumstances) : beforeChange(trade, now);
  const intent = trade.kind === 'entry' ? entryOf(trade) : changeOf(trade);
  const judge = async (under: Limits, on: AccountSnapshot): Promise<Breach | undefined> => {
    const context = { limits: under, snapshot: on, pricer: circumstances.pricer };
    const breach =
      judgeWithoutTerminal(under, intent, madeMs) ??
      (await (intent.kind === 'place' ? assessEntry(intent, context) : assessChange(intent, context)))?.breach;
    // Another trade's missing stop is that trade's fault, and what could not be measured is nobody's.
    const rest = withStopsOnly(on, trade.on.ticket);
    const isOthers = breach?.withoutStop === 'other' && stakesIn(rest).length < stakesIn(on).length;
    if (isOthers) return judge(under, rest);
    return breach?.value === null && breach.withoutStop !== 'this' ? undefined : breach;
  };

  // The spread at that moment is not known, and a default stop that was not given protects nothing.
  const others = without(limits, [...STOP_RULES, 'default_stop', 'max_spread_points']);
  const isToday = madeMs >= tradingDay(limits, now.nowMs).startMs;
  const stopRules = STOP_RULES.filter((rule) => isToday || rule !== 'daily_loss');
  const ofStop = await judge(Object.fromEntries(stopRules.map((rule) => [rule, limits[rule]])), {
    ...snapshot,
    progressBars: [],
  });
  const lacksDefault = limits.default_stop && !trade.on.sl;
  return {
    ofTrade:
      (await judge(others, snapshot)) ??
      ofNews(trade, circumstances) ??
      (intent.kind === 'place' ? await circumstances.judgeSide(intent, snapshot) : undefined),
    ofStop:
      ofStop ?? (lacksDefault ? { rule: 'default_stop', limit: null, value: null, withoutStop: 'this' } : undefined),
  };
}

/** Only the events count. A calendar that is out of date is no fault of the trade. */
function ofNews({ on: { symbol } }: ManualTrade, { limits, calendar, snapshot, madeMs }: Circumstances) {
  if (!calendar) return undefined;
  const spec = snapshot.specs.find(({ name }) => name === symbol) ?? { name: symbol };
  const complete = [{ fromMs: 0, toMs: Number.MAX_SAFE_INTEGER }];
  return newsBreach(limits, { ...calendar, complete }, currenciesOf(spec, limits), madeMs);
}

function without(limits: Limits, names: readonly string[]): Limits {
  return Object.fromEntries(Object.entries<unknown>({ ...limits }).filter(([name]) => !names.includes(name)));
}

type Entry = Extract<ManualTrade, { kind: 'entry' }>;
type Change = Extract<ManualTrade, { kind: 'change' }>;

function entryOf({ on: { symbol, side, sl, isPending }, lots, price }: Entry): IntentOf<'place'> {
  const type = isPending ? (`${side}_limit` as const) : side;
  return { kind: 'place', symbol, type, volume: lots, price, sl, comment: '' };
}

function changeOf({ on: { ticket, symbol, side, sl, price, isPending } }: Change): IntentOf<'modify' | 'levels'> {
  return isPending
    ? { kind: 'modify', order: ticket, symbol, price, stoplimit: price, sl }
    : { kind: 'levels', position: ticket, identifier: ticket, symbol, side, sl };
}

function beforeChange({ on: { ticket }, before: { sl, price } }: Change, now: AccountSnapshot): AccountSnapshot {
  const terms = { sl, price_open: price, price_stoplimit: price };
  return {
    ...now,
    positions: now.positions.map((open) => (open.identifier === ticket ? { ...open, sl } : open)),
    orders: now.orders.map((order) => (order.ticket === ticket ? { ...order, ...terms } : order)),
  };
}

const resultOf = (deals: readonly Deal[]) =>
  sum(deals.flatMap(({ profit, commission, swap, fee }) => [profit, commission, swap, fee]));

/** Takes the trade, and all that came after it, out of the account again. */
function beforeEntry(trade: Entry, then: Circumstances): AccountSnapshot {
  const { snapshot: now, laterDeals, closing } = then;
  const { on, order, price, madeMsc, addedTo } = trade;
  const isEarlier = (ticket: Ticket, msc: number) => (msc - madeMsc || compareTickets(ticket, order)) < 0;
  const lotsThen = ({ identifier, type, volume, time_msc }: Position): number => {
    if (identifier === on.ticket) return addedTo?.lots ?? 0;
    const since = netLots(laterDeals.filter(({ position_id }) => position_id === identifier));
    return isEarlier(identifier, time_msc) ? difference(volume, type === 'buy' ? since : -since) : 0;
  };
  const positions = now.positions.map((open) => ({
    ...open,
    volume: Math.max(0, difference(lotsThen(open), closing.get(open.identifier) ?? 0)),
    sl: open.identifier === on.ticket ? on.sl : open.sl,
  }));

  const closed = resultOf(laterDeals.filter(({ symbol }) => symbol !== ''));
  const floatingSince = now.positions.map((open) => open.profit * Math.max(0, 1 - lotsThen(open) / open.volume));
  const gained = roundMoney(sum([closed, ...floatingSince]));
  return {
    ...now,
    nowMs: then.madeMs,
    unmeasured: undefined,
    info: { ...now.info, balance: difference(now.info.balance, closed), equity: difference(now.info.equity, gained) },
    positions: positions.filter(({ volume }) => volume > 0),
    orders: now.orders.filter(
      ({ ticket, time_setup_msc }) => isEarlier(ticket, time_setup_msc) && !closing.has(ticket),
    ),
    tick: { bid: price, ask: price, last: price, volume: 0, flags: 0, time_msc: madeMsc },
    inFlight: { ...now.inFlight, entries: then.entriesBefore, unseen: [] },
    unconfirmed: [],
    losses: now.losses && gaugesBefore(now.losses, gained),
    progressBars: now.progressBars?.filter((bar) => stoodBefore(bar, closed, then)),
  };
}

function gaugesBefore(gauges: LossGauges, gained: number): LossGauges {
  const entries = Object.entries(gauges).map(([rule, gauge]) => {
    const used = sum([gauge.used, gained]);
    return [rule, { ...gauge, used, left: Math.max(0, difference(gauge.limit, used)) }] as const;
  });
  return Object.fromEntries(entries);
}

/** Whether a bar that stands now stood before the trade. The trade itself, or a later one, may have brought it about. */
function stoodBefore({ breach, until }: ProgressBar, closed: number, then: Circumstances): boolean {
  const { limits, snapshot, laterDeals, madeMs, entriesBefore } = then;
  const closes = laterDeals.filter(({ symbol, entry }) => symbol !== '' && entry !== 'in');
  if (breach.value === null) return false;
  if (breach.rule === 'pause_after_losses') return closes.every((deal) => resultOf([deal]) >= 0);

  const days = limits.min_trading_days?.min_profit ? undefined : snapshot.progress?.min_trading_days;
  const wasNeededDay = days !== undefined && entriesBefore === 0 && days.done <= days.required;
  const isToday = madeMs >= tradingDay(limits, snapshot.nowMs).startMs;
  // What else it takes to pass may have been met since.
  const mayHaveHelped = Boolean(until ?? limits.min_trading_days ?? limits.best_day) && (closes.length > 0 || !isToday);
  return !wasNeededDay && !mayHaveHelped && difference(Number(breach.value), closed) >= Number(breach.limit);
}

function withStopsOnly(snapshot: AccountSnapshot, own: Ticket): AccountSnapshot {
  return {
    ...snapshot,
    positions: snapshot.positions.filter(({ identifier, sl }) => sl > 0 || identifier === own),
    orders: snapshot.orders.filter(({ ticket, sl }) => sl > 0 || ticket === own),
  };
}
