/** Limits in a trader's words, for those who only read them. */
import { capitalized, counted } from '../../../src/wording/for-person';
import type { Schemas } from '../api/client';
import { moment, money } from '../ui/format';
import { WINDOW_ACTIONS } from './fields';

type Limits = Schemas['Limits'];
type AllSet = Required<Limits>;
type Money = AllSet['profit_target'];

export const PHASES: Record<AllSet['from_preset']['phase'], string> = { 1: 'Phase 1', 2: 'Phase 2', funded: 'Funded' };
export const IMPACTS: Record<AllSet['news'][number]['impact'], string> = {
  high: 'High impact',
  medium: 'Medium and high impact',
  low: 'Any impact',
};

const BASES = { balance: 'balance', equity: 'equity', higher: 'balance or equity, whichever is higher' };
const TRAILS = {
  equity: 'the highest equity',
  balance: 'the highest balance',
  day_end_balance: "the highest balance at a day's end",
};
const PAYOUTS = {
  keep: 'A payout leaves the floor where it is',
  restart: 'A payout starts it again',
  lock: 'A payout moves the floor to the starting balance',
};
const MANUAL = { notify: 'Reported', set_stop: 'Reported, and given the default stop', close: 'Reported and closed' };

const sentences = (...parts: (string | false | undefined)[]) => `${parts.filter(Boolean).join('. ')}.`;
const buffer = (percent: number | undefined) => (percent ? `Closes ${percent}% of the limit early` : undefined);
const forbidden = (isAllowed: boolean) => (isAllowed ? undefined : 'Forbidden by the firm');
const yes = (isOn: boolean) => (isOn ? 'Yes' : undefined);

export const programmeName = ({ name, phase }: AllSet['from_preset']) => `${name}, ${PHASES[phase].toLowerCase()}`;
const daysOf = ({ days }: AllSet['trading_hours'][number]) => days.map(capitalized).join(', ');
export const windowOf = ({ minutes_before, minutes_after }: AllSet['news'][number]) =>
  `${counted(minutes_before, 'minute')} before to ${minutes_after} after`;

type Wording = { [Rule in keyof AllSet]: [label: string, text: (value: AllSet[Rule]) => string | undefined] };

function wording(currency: string | undefined): Wording {
  const size = ({ percent, amount }: Money, of?: string) =>
    percent === undefined ? money(amount, currency) : `${percent}%${of ? ` of ${of}` : ''}`;
  return {
    from_preset: ['Programme', programmeName],
    initial_balance: ['Account size', (amount) => money(amount, currency)],
    started_at: ['Began', moment],
    daily_loss: [
      'Daily loss',
      (rule) =>
        sentences(
          `${size(rule, rule.of === 'initial' ? 'the account size' : undefined)}, from the day's opening ${BASES[rule.basis ?? 'higher']}`,
          buffer(rule.buffer_percent),
          rule.lift_at_reset && 'The kill switch lifts the next day',
        ),
    ],
    max_drawdown: [
      'Drawdown',
      ({ trailing, from_balance, ...rule }) =>
        sentences(
          `${size(rule)} below ${trailing ? TRAILS[trailing === true ? 'equity' : trailing] : 'the starting balance'}`,
          from_balance !== undefined && `It starts from ${money(from_balance, currency)}`,
          rule.highest !== undefined && `The highest was at least ${money(rule.highest, currency)}`,
          rule.lock_at_initial && 'The floor stops at the starting balance',
          rule.on_payout && PAYOUTS[rule.on_payout],
          buffer(rule.buffer_percent),
        ),
    ],
    profit_target: ['Profit target', (rule) => size(rule, 'the account size')],
    min_trading_days: [
      'Days to trade',
      ({ days, min_profit }) =>
        `${days}${min_profit ? `, each with a profit of ${size(min_profit, 'the account size')}` : ''}`,
    ],
    best_day: [
      'Best day',
      ({ percent, of }) =>
        `At most ${percent}% of ${of === 'winning_days' ? "the winning days' profit" : 'the net profit'}`,
    ],
    max_risk_per_trade: ['Risk per trade', size],
    max_open_risk: ['Open risk', size],
    default_stop: ['Default stop loses', size],
    require_stop: ['Require a stop loss', yes],
    max_lots_per_order: ['Lots in an order', String],
    max_lots_per_symbol: ['Lots on a symbol', String],
    max_total_lots: ['Lots in all', String],
    max_open_positions: ['Open positions', String],
    max_entries_per_day: ['Entries a day', String],
    max_requests_per_day: ['Requests to the broker a day', String],
    max_spread_points: ['Widest spread', (points) => counted(points, 'point')],
    allowed_symbols: ['Only these symbols', (names) => names.join(', ')],
    no_opposite_positions: ['No buy and sell at once', yes],
    pause_after_losses: [
      'Pause',
      ({ losses, minutes }) =>
        `${minutes ? counted(minutes, 'minute') : 'Until the next day'}, after ${losses} lost in a row`,
    ],
    min_hold_seconds: ['Least holding time', (seconds) => counted(seconds, 'second')],
    on_manual_breach: ['A trade in MT5 that breaks a limit', (action) => MANUAL[action]],
    copy_in: ['Copying trades to it', forbidden],
    copy_out: ['Copying trades from it', forbidden],
    news: [
      'News',
      (rules) =>
        rules
          .map((rule) =>
            sentences(`${IMPACTS[rule.impact]}, ${windowOf(rule)}`, WINDOW_ACTIONS[rule.action ?? 'pull_orders']),
          )
          .join(' '),
    ],
    symbol_currencies: [
      'Currencies for news',
      (bySymbol) =>
        Object.entries(bySymbol)
          .map(([symbol, names]) => `${symbol}: ${names.join(', ') || 'none'}`)
          .join('; '),
    ],
    trading_hours: [
      'Trading hours',
      (hours) => hours.map((row) => `${daysOf(row)} ${row.from} to ${row.to}`).join('; '),
    ],
    outside_hours: ['Outside the trading hours', (action) => WINDOW_ACTIONS[action]],
    blackouts: ['Blackouts', ({ length }) => (length > 0 ? String(length) : undefined)],
    flatten_before_weekend: ['Close all on Friday at', String],
    reset_time: ['A day begins at', String],
    zone: ['Time zone', (zone) => zone.replaceAll('_', ' ')],
  };
}

/** The limits that are set, each in a few words by its label. */
export function describeLimits(limits: Limits, currency?: string): Record<string, string> {
  const words = wording(currency);
  const describe = <Rule extends keyof AllSet>(rule: Rule, value: AllSet[Rule] | undefined): [string, string][] => {
    const [label, textOf] = words[rule];
    const text = value === undefined ? undefined : textOf(value);
    return text ? [[label, text]] : [];
  };
  return Object.fromEntries((Object.keys(words) as (keyof AllSet)[]).flatMap((rule) => describe(rule, limits[rule])));
}
