/** An account's limits, and what the guard keeps in order to judge them. */
import type { Ticket } from './records.js';
import type { Stake } from './risk.js';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export const BASES = ['balance', 'equity', 'higher'] as const;

/** Exactly one of the two. */
export interface Money {
  percent?: number;
  amount?: number;
}

export interface LossLimit extends Money {
  /** The share of the limit that is kept back, for the slippage of closing. */
  buffer_percent?: number;
}

/** Times of day are HH:MM, in `zone`. */
export interface Limits {
  max_lots_per_order?: number;
  max_lots_per_symbol?: number;
  max_total_lots?: number;
  max_open_positions?: number;
  allowed_symbols?: string[];
  require_stop?: boolean;
  /** An entry without a stop gets one at which it loses this much. */
  default_stop?: Money;
  max_risk_per_trade?: Money;
  max_spread_points?: number;
  max_entries_per_day?: number;
  trading_hours?: { days: (typeof WEEKDAYS)[number][]; from: string; to: string }[];
  /** ISO times. */
  blackouts?: { from: string; to: string }[];
  flatten_before_weekend?: string;
  daily_loss?: LossLimit & { basis?: (typeof BASES)[number]; lift_at_reset?: boolean };
  max_drawdown?: LossLimit & { trailing?: boolean; from_balance?: number };
  reset_time?: string;
  zone?: string;
}

export const LOSS_RULES = ['daily_loss', 'max_drawdown'] as const;
export type LossRule = (typeof LOSS_RULES)[number];
export type BudgetRule =
  `budget.${'max_lots_per_order' | 'max_entries_per_day' | 'approval_above_lots' | 'max_risk' | 'max_daily_loss'}`;
export type Rule = Exclude<keyof Limits, 'reset_time' | 'zone'> | BudgetRule;

/** Why a credential's risk cannot be put in money, and on which account. */
export interface Unmeasured {
  cause: 'other_without_stop' | 'account_unread' | 'history_behind' | 'unpriced' | 'no_rate' | 'not_own' | 'too_many';
  account?: string;
}

export interface Breach {
  rule: Rule;
  limit: number | string | boolean | string[] | null;
  /** What the trade would have come to. Null if that could not be found out. */
  value: number | string | boolean | null;
  /** With a `value` of null: what lacks the stop loss by which the risk could be measured. */
  withoutStop?: 'this' | 'other';
  /** For a budget in money: its currency, and with a `value` of null any other cause. */
  currency?: string;
  unmeasured?: Unmeasured;
}

/** It changes in the same statement that hands an entry over. */
export interface InFlightExposure {
  dayStartMs: number;
  /** Handed over on that day, less those that are known to have come to nothing. */
  entries: number;
  /** What has yet to be seen in the terminal's lists, which trail its answers. A change is a stake of no lots, with the ticket of what it changes. */
  unseen: (Stake & { request: string; tag?: string })[];
  /** The pending orders that were listed. One that fills can be in neither list for a moment. */
  resting: Stake[];
}

/** What losses are measured from. `transfers` is what was paid in since then, less the capital that was paid out. */
export interface LossRecord {
  /** The balance that the deals up to `lastDeal` add up to, and the broker second at which they were read. */
  balance: number;
  lastDeal: Ticket;
  readAtS: number;
  /** Since when the deals have failed to explain the balance. */
  unreconciledSinceMs?: number;
  /** The open profit, at most a minute old, for a day that begins while nobody is looking. */
  floating: { amount: number; atMs: number };
  day: { startMs: number; balance: number; equity: number; transfers: number };
  drawdown?: { start: number; peak: number; transfers: number };
  breached: LossRule[];
}

export function hasLossLimit(limits: Limits | null): boolean {
  return LOSS_RULES.some((rule) => limits?.[rule]);
}

export const FOR_EVER = '9999-12-31T00:00:00.000Z';

const lots = (amount: string) => `${amount} ${amount === '1' ? 'lot' : 'lots'}`;

const PAST: Record<Rule, (limit: string, value: string) => string> = {
  max_lots_per_order: (limit, value) => `One order may have ${lots(limit)}, and this has ${value}.`,
  max_lots_per_symbol: (limit, value) => `One symbol may have ${lots(limit)} open or pending, and this makes ${value}.`,
  max_total_lots: (limit, value) => `The account may have ${lots(limit)} open or pending, and this makes ${value}.`,
  max_open_positions: (limit, value) => `The account may have ${limit} positions and orders, and this makes ${value}.`,
  allowed_symbols: () => 'The account may not trade this symbol.',
  require_stop: () => 'Every position and order must have a stop loss.',
  default_stop: (limit, value) =>
    `A stop loss that Fillgate gives may lose ${limit}, and this would lose ${value} at the nearest that the broker takes.`,
  max_risk_per_trade: (limit, value) => `One trade may lose ${limit} at its stop, and this would lose ${value}.`,
  max_spread_points: (limit, value) => `The spread may be ${limit} points, and is ${value}.`,
  max_entries_per_day: (limit) => `The account has had its ${limit} entries for today.`,
  trading_hours: () => "It is outside the account's trading hours.",
  blackouts: (limit) => `Nothing may be opened ${limit === FOR_EVER ? 'any more' : `until ${limit}`}.`,
  flatten_before_weekend: () => 'The account stays flat over the weekend.',
  daily_loss: (limit, value) => `Today's loss may reach ${limit}. With every stop hit, it would be ${value}.`,
  max_drawdown: (limit, value) => `The drawdown may reach ${limit}. With every stop hit, it would be ${value}.`,
  'budget.max_lots_per_order': (limit, value) =>
    `This credential may send ${lots(limit)} in one order, and this has ${value}.`,
  'budget.max_entries_per_day': (limit) => `This credential has had its ${limit} entries for today (UTC).`,
  'budget.approval_above_lots': (limit, value) =>
    `This credential may hold ${lots(limit)} on the account without a person's approval, and nobody approved this entry of ${lots(value)}.`,
  'budget.max_risk': (limit, value) =>
    `This credential may have ${limit} at risk at its stops, and this makes ${value}. Trade less, or close a trade or tighten its stop first.`,
  'budget.max_daily_loss': (limit, value) =>
    `This credential may lose ${limit} in a day (UTC). With today's losses and every stop hit, it would lose ${value}.`,
};

const UNMEASURED = {
  this: 'Without a stop loss there is no bound to what this could lose.',
  other:
    'Another position or order has no stop loss, so there is no bound to what the account could lose. Give it one first.',
  unread: 'It could not be checked, for want of a price or an answer from the terminal.',
};

const CAUSES: Record<Unmeasured['cause'], (account: string) => string> = {
  other_without_stop: (account) =>
    `A trade of this credential on ${account} has no stop loss, so there is no bound to what it could lose. Give it one, or close it.`,
  account_unread: (account) =>
    `This credential's trades on ${account} could not be read, so its risk is not known. Check that account's terminal.`,
  history_behind: (account) =>
    `The broker's records of ${account} do not show yet what has become of a trade, so the risk is not known.`,
  unpriced: (account) => `The terminal of ${account} could not say what a trade loses at its stop.`,
  no_rate: (account) =>
    `The broker of ${account} quotes no exchange rate from that account's currency to the budget's. A person can state the budget in the account's currency.`,
  not_own: () => 'A credential with a budget in money can add risk only to a trade that is all its own.',
  too_many: () => 'This credential has too many orders open or ended today for its risk to be measured.',
};

export function describeUnmeasured({ cause, account = '' }: Unmeasured): string {
  return CAUSES[cause](`account ${account}`);
}

/** It names no symbol, since that can be an alert's text. */
export function describeBreach({ rule, limit, value, withoutStop, currency, unmeasured }: Breach): string {
  const unit = currency ? ` ${currency}` : '';
  const unknown = unmeasured ? describeUnmeasured(unmeasured) : UNMEASURED[withoutStop ?? 'unread'];
  const why = value === null ? unknown : PAST[rule](String(limit) + unit, String(value) + unit);
  return `The ${rule} limit bars it. ${why}`;
}
