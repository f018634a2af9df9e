/** An account's limits, and what the guard keeps in order to judge them. */
import type { Ticket } from './records.js';
import type { Stake } from './risk.js';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
export const BASES = ['balance', 'equity', 'higher'] as const;
export const DAILY_LOSS_OF = ['opening', 'initial'] as const;
export const TRAILS = ['equity', 'balance', 'day_end_balance'] as const;
export const ON_PAYOUT = ['keep', 'restart', 'lock'] as const;
export const BEST_DAY_OF = ['net', 'winning_days'] as const;
/** From the weakest to the strongest. Each also does what those before it do. */
export const WINDOW_ACTIONS = ['bar_entries', 'pull_orders', 'flatten'] as const;
/** From the lowest to the highest. */
export const IMPACTS = ['low', 'medium', 'high'] as const;
export const MANUAL_ACTIONS = ['notify', 'set_stop', 'close'] as const;
export const PHASES = ['1', '2', 'funded'] as const;

export type WindowAction = (typeof WINDOW_ACTIONS)[number];
export type Impact = (typeof IMPACTS)[number];

/** Exactly one of the two. */
export interface Money {
  percent?: number;
  amount?: number;
}

export interface LossLimit extends Money {
  /** The share of the limit that is kept back, for the slippage of closing. */
  buffer_percent?: number;
}

export interface NewsRule {
  /** Events of this impact or a higher one. */
  impact: Impact;
  minutes_before: number;
  minutes_after: number;
  action?: WindowAction;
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
  outside_hours?: WindowAction;
  /** ISO times. */
  blackouts?: { from: string; to: string; action?: WindowAction }[];
  flatten_before_weekend?: string;
  news?: NewsRule[];
  /** By the broker's name of a symbol, in place of the currencies that the broker gives it. */
  symbol_currencies?: Record<string, string[]>;
  max_open_risk?: Money;
  no_opposite_positions?: boolean;
  /** Without `minutes`, the pause lasts until the next day. */
  pause_after_losses?: { losses: number; minutes?: number };
  min_hold_seconds?: number;
  max_requests_per_day?: number;
  on_manual_breach?: (typeof MANUAL_ACTIONS)[number];
  /** False if its firm forbids it to follow a copier, or to lead one. A person must then confirm each follower. */
  copy_in?: boolean;
  copy_out?: boolean;
  initial_balance?: number;
  /** An ISO time. Deals before it belong to no challenge. */
  started_at?: string;
  daily_loss?: LossLimit & {
    of?: (typeof DAILY_LOSS_OF)[number];
    basis?: (typeof BASES)[number];
    lift_at_reset?: boolean;
  };
  max_drawdown?: LossLimit & {
    /** True trails the equity. */
    trailing?: boolean | (typeof TRAILS)[number];
    lock_at_initial?: boolean;
    on_payout?: (typeof ON_PAYOUT)[number];
    from_balance?: number;
    /** The highest figure that the firm shows. The floor trails from no less, so lowering it relaxes the limit. */
    highest?: number;
  };
  profit_target?: Money;
  min_trading_days?: { days: number; min_profit?: Money };
  best_day?: { percent: number; of?: (typeof BEST_DAY_OF)[number] };
  /** Only a label. The preset's rules were copied into the other fields. */
  from_preset?: { id: string; name: string; phase: (typeof PHASES)[number]; as_of: string };
  reset_time?: string;
  zone?: string;
}

export const LOSS_RULES = ['daily_loss', 'max_drawdown'] as const;
export type LossRule = (typeof LOSS_RULES)[number];
export type BudgetRule =
  `budget.${'max_lots_per_order' | 'max_entries_per_day' | 'approval_above_lots' | 'max_risk' | 'max_daily_loss'}`;
/** The fields that bar no entry by themselves. */
export const SETTINGS = [
  'reset_time',
  'zone',
  'outside_hours',
  'symbol_currencies',
  'min_hold_seconds',
  'on_manual_breach',
  'copy_in',
  'copy_out',
  'initial_balance',
  'started_at',
  'min_trading_days',
  'best_day',
  'from_preset',
] as const;
export type Rule = Exclude<keyof Limits, (typeof SETTINGS)[number]> | BudgetRule;

/** Why a credential's risk cannot be put in money, and on which account. */
export interface Unmeasured {
  cause:
    | 'other_without_stop'
    | 'account_unread'
    | 'history_behind'
    | 'unpriced'
    | 'no_rate'
    | 'not_own'
    | 'too_many'
    | 'history_unread';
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
  /** For `news`: the event, whose title is text from outside, or that the calendar cannot tell. */
  news?: { title: string; currency?: string } | 'out_of_date';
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
  drawdown?: Drawdown;
  breached: LossRule[];
  tally?: Tally;
  run?: LosingRun;
  /** The limits under which it was built from history. Without `rules`, it has to be built again. */
  history?: { challenge: string; rules?: string };
  /** Why it could not be built from history at the last try. */
  historyFault?: HistoryFault;
}

/** The highest figures, less the transfers up to then. Where the others are missing, the equity's stands for them. */
export interface Peaks {
  /** Of the equity. */
  peak: number;
  peakAtMs?: number;
  balancePeak?: number;
  dayEndPeak?: number;
}

export interface Drawdown extends Peaks {
  start: number;
  transfers: number;
  /** The last payout, and the peaks since. It has no `amount` once that has been paid back in. */
  sincePayout?: Peaks & { atMs: number; amount?: number };
  /** The limit's `highest`, with the transfers and the time at which it was first seen. */
  stated?: { amount: number; transfers: number; atMs: number };
  /** The account traded before its equity was watched. */
  hasUnseenPast?: boolean;
}

/** Closed profit since `sinceMs`: the start, with a balance of `start`, or a payout. Only `profit` has today in it. */
export interface Tally {
  sinceMs: number;
  start: number;
  profit: number;
  bestDay: number;
  /** The profit of all days that made one. */
  winningDays: number;
  daysOpened: number;
  /** The days that made `least`, and those that did unless an open loss that nobody saw came off it. */
  profitable?: { least: number; days: number; unknown: number };
  today: { profit: number; opened: boolean };
}

export interface LosingRun {
  losses: number;
  lastLossMs: number;
  /** When the last pause began. */
  pausedAtMs?: number;
  /** The latest open positions that have cost something. To close one for nothing is a loss that moves no balance. */
  owing?: Ticket[];
}

export type HistoryFault =
  { kind: 'other_start'; balance: number } | { kind: 'reset'; atMs: number } | { kind: 'incomplete' | 'too_long' };

/** A loss limit in money. `limit`, `left` and `floor` are less its buffer. */
export interface LossGauge {
  limit: number;
  used: number;
  left: number;
  /** The equity at which the kill switch engages. */
  floor: number;
  /** The equity at which the rule itself is broken, without the buffer. It is the floor that a firm shows. */
  breach_floor: number;
}

export type LossGauges = Partial<Record<LossRule, LossGauge>>;

export function hasLossLimit(limits: Limits | null): boolean {
  return LOSS_RULES.some((rule) => limits?.[rule]);
}

export const PROGRESS_RULES = ['profit_target', 'min_trading_days', 'best_day', 'pause_after_losses'] as const;

/** Whether any of these limits is judged from the loss record. */
export function needsRecord(limits: Limits | null): boolean {
  return hasLossLimit(limits) || PROGRESS_RULES.some((rule) => limits?.[rule]);
}

export const FOR_EVER = '9999-12-31T00:00:00.000Z';
