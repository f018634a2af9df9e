/** Why a limit bars a trade, in sentences. */
import { FOR_EVER, type Breach, type Rule, type Unmeasured } from './limits.js';
import { describeNewsBar } from './news-wording.js';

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
  daily_loss: (limit, value) => `Today's loss must stay under ${limit}. With every stop hit, it would be ${value}.`,
  max_drawdown: (limit, value) => `The drawdown must stay under ${limit}. With every stop hit, it would be ${value}.`,
  max_open_risk: (limit, value) => `All trades together may lose ${limit} at their stops, and this makes ${value}.`,
  no_opposite_positions: () =>
    'The account has a position or an order on the other side of this symbol. Close or cancel that first.',
  pause_after_losses: (limit, value) => `After ${value} losses in a row, nothing may be opened until ${limit}.`,
  profit_target: (limit) => `The profit target of ${limit} is reached.`,
  max_requests_per_day: (limit) => `What is left of today's ${limit} requests to the broker is kept for exits.`,
  news: (limit) => `Nothing may be opened on this symbol until ${limit}, because of a news event.`,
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
  history_unread: () =>
    "The account's history has not been read up to now, or does not add up. Its risk status says more.",
  too_many: () => 'This credential has too many orders open or ended today for its risk to be measured.',
};

export function describeUnmeasured({ cause, account = '' }: Unmeasured): string {
  return CAUSES[cause](`account ${account}`);
}

/** It names no symbol, since that can be an alert's text. */
export function describeBreach(breach: Breach): string {
  return `The ${breach.rule} limit bars it. ${whyBarred(breach)}`;
}

export function whyBarred({ rule, limit, value, withoutStop, currency, unmeasured, news }: Breach): string {
  if (news) return describeNewsBar(news, String(limit));
  const unit = currency ? ` ${currency}` : '';
  const unknown = unmeasured ? describeUnmeasured(unmeasured) : UNMEASURED[withoutStop ?? 'unread'];
  return value === null ? unknown : PAST[rule](String(limit) + unit, String(value) + unit);
}
