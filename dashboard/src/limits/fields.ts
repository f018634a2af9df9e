/** Every part of the limits that is typed into a field. A part that the gateway gains does not compile until it is here. */
import type { Schemas } from '../api/client';
import { zonesWith, type Field, type Path, type Typed } from '../ui/fields';
import { localTime } from '../ui/format';

type Limits = Schemas['Limits'];

/** Lists have a table each, and the label of a programme is set by choosing one. */
export type NotTyped = 'trading_hours' | 'blackouts' | 'news' | 'symbol_currencies' | 'from_preset';
type Spec = Omit<Field, 'name'>;

/** What takes either a percent or an amount, with the label of that number. */
export const MONEY_LABELS = {
  daily_loss: 'Daily loss',
  max_drawdown: 'Drawdown',
  max_risk_per_trade: 'Risk per trade',
  default_stop: 'Default stop loses',
  max_open_risk: 'Open risk',
  profit_target: 'Target',
  'min_trading_days.min_profit': 'Least profit of a day',
} as const;
export type MoneyRule = keyof typeof MONEY_LABELS;

export const optionsOf = <Value extends string>(labels: Record<Value, string>) =>
  Object.entries<string>(labels).map(([value, label]) => ({ value, label }));

export const WINDOW_ACTIONS: Record<NonNullable<Limits['outside_hours']>, string> = {
  pull_orders: 'Bar entries, and take pending orders off',
  bar_entries: 'Only bar entries',
  flatten: 'Bar entries, and close everything',
};

const OF_FUNDS = 'balance or equity, whichever is lower';
const BUFFER_HINT = 'Closes this much early, since closing slips.';
const UNITS = optionsOf({ off: 'Off', percent: 'Percent', amount: 'Amount' });

const number = (label: string, hint?: string): Spec => ({ label, hint, kind: 'number' });
const half = (label: string, hint?: string): Spec => ({ ...number(label, hint), half: true });
const toggle = (label: string, hint?: string): Spec => ({ label, hint, kind: 'switch' });
/** The first choice is the gateway's default. Where that has no word of its own, it is the empty one. */
const choice = <Value extends string>(label: string, labels: Record<Value, string>, hint?: string): Spec => ({
  label,
  hint,
  options: optionsOf(labels),
  required: !('' in labels),
});

/** A rule's further parts are asked for once the rule is on. */
const withRule = (rule: MoneyRule, spec: Spec): Spec => ({ ...spec, when: (typed) => typed[`${rule}.unit`] !== 'off' });
const withPart = (part: Path<Omit<Limits, NotTyped>>, spec: Spec): Spec => ({
  ...spec,
  when: (typed) => Boolean(typed[part]) && (spec.when?.(typed) ?? true),
});

/** Each unit has a number of its own, so that 4 percent never becomes 4 dollars by a change of the unit. */
function moneyRule<Rule extends MoneyRule>(
  rule: Rule,
  label: string,
  { currency, of, needs }: { currency: string; of: string; needs?: Path<Omit<Limits, NotTyped>> },
) {
  const size = (unit: string, sign: string, hint?: string): Spec => ({
    ...half(`${MONEY_LABELS[rule]}, ${sign}`, hint),
    required: true,
    when: (typed: Typed) => typed[`${rule}.unit`] === unit,
  });
  const parts: Record<string, Spec> = {
    unit: { label, options: UNITS, required: true, half: true },
    percent: size('percent', '%', of && `Of ${of}.`),
    amount: size('amount', currency),
  };
  const named: Record<string, Spec> = Object.fromEntries(
    Object.entries(parts).map(([part, spec]) => [
      `${rule}.${part}`,
      { ...(needs ? withPart(needs, spec) : spec), group: rule },
    ]),
  );
  return named as Record<`${Rule}.${'unit' | 'percent' | 'amount'}`, Spec>;
}

interface Context {
  currency?: string;
  account?: string;
  zone?: string;
}

/** In the order in which they are shown. */
export function limitFields({ currency = 'money', account, zone }: Context = {}): Field[] {
  const specs: Record<Path<Omit<Limits, NotTyped>> | `${MoneyRule}.unit`, Spec> = {
    max_lots_per_order: half('Lots in an order'),
    max_lots_per_symbol: half('Lots on a symbol'),
    max_total_lots: half('Lots in all'),
    max_open_positions: half('Open positions'),
    max_entries_per_day: half('Entries a day'),
    ...moneyRule('max_risk_per_trade', 'Limit on risk', { currency, of: OF_FUNDS }),

    ...moneyRule('daily_loss', 'Daily loss limit', { currency, of: '' }),
    'daily_loss.of': withRule(
      'daily_loss',
      choice('A percent is of', {
        opening: "The day's opening",
        initial: 'The account size',
      }),
    ),
    'daily_loss.basis': withRule(
      'daily_loss',
      choice("From the day's opening", {
        higher: 'Higher of balance and equity',
        balance: 'Balance',
        equity: 'Equity',
      }),
    ),
    'daily_loss.buffer_percent': withRule('daily_loss', number('Daily buffer, % of limit', BUFFER_HINT)),
    'daily_loss.lift_at_reset': withRule('daily_loss', toggle('Lift the kill switch the next day')),

    ...moneyRule('max_drawdown', 'Drawdown limit', { currency, of: 'the starting balance' }),
    'max_drawdown.from_balance': withRule(
      'max_drawdown',
      number('Starting balance', 'If empty, the account size, or else the balance when this limit was set.'),
    ),
    'max_drawdown.buffer_percent': withRule('max_drawdown', number('Buffer, % of limit', BUFFER_HINT)),
    'max_drawdown.trailing': withRule(
      'max_drawdown',
      choice('The floor trails', {
        '': 'Nothing: it is fixed',
        equity: 'The highest equity',
        balance: 'The highest balance',
        day_end_balance: "The highest balance at a day's end",
      }),
    ),
    'max_drawdown.highest': withRule(
      'max_drawdown',
      number('Highest so far', 'The peak that your firm shows, if it was before this limit was set.'),
    ),
    'max_drawdown.lock_at_initial': withRule('max_drawdown', toggle('Stop trailing at the starting balance')),
    'max_drawdown.on_payout': withRule(
      'max_drawdown',
      choice('After a payout, the floor', {
        '': 'Falls by any capital that was paid out',
        keep: 'Stays where it is',
        restart: 'Starts again',
        lock: 'Goes to the starting balance',
      }),
    ),

    ...moneyRule('default_stop', 'Default stop', { currency, of: OF_FUNDS }),
    require_stop: toggle('Require a stop loss'),
    allowed_symbols: { label: 'Only these symbols', kind: 'symbols', accounts: account ? [account] : [] },
    max_spread_points: number('Widest spread, in points'),
    zone: { label: 'Time zone', options: zonesWith(zone), required: true },
    reset_time: { label: 'A day begins at', hint: 'If empty, 00:00.', half: true },
    flatten_before_weekend: { label: 'Close all on Friday at', hint: 'Such as 20:30.', half: true },
    outside_hours: choice(
      'Outside the trading hours',
      WINDOW_ACTIONS,
      'Orders that are taken off are put back afterwards.',
    ),

    initial_balance: number(`Account size, ${currency}`, "The challenge's first balance."),
    started_at: { label: 'The challenge began', kind: 'datetime-local', hint: 'If empty, with the account.' },
    ...moneyRule('profit_target', 'Profit target', { currency, of: 'the account size' }),

    'min_trading_days.days': number('Days to trade'),
    ...moneyRule('min_trading_days.min_profit', 'A day needs a profit', {
      currency,
      of: 'the account size',
      needs: 'min_trading_days.days',
    }),
    'best_day.percent': number("Best day's largest share, %"),
    'best_day.of': withPart(
      'best_day.percent',
      choice('That share is of', { net: 'The net profit', winning_days: 'The profit of the winning days' }),
    ),

    ...moneyRule('max_open_risk', 'Limit on open risk', { currency, of: OF_FUNDS }),
    no_opposite_positions: toggle('No buy and sell of one symbol at once'),
    'pause_after_losses.losses': number('Pause after this many losses in a row'),
    'pause_after_losses.minutes': withPart(
      'pause_after_losses.losses',
      number('Pause, in minutes', 'If empty, until the next day.'),
    ),

    min_hold_seconds: number(
      'Least holding time, in seconds',
      'Before an exit plan takes profit. You can always close.',
    ),
    max_requests_per_day: number('Requests to the broker a day', 'The last of them are kept for exits.'),
    on_manual_breach: choice('A trade made in MT5 that breaks a limit', {
      notify: 'Is reported',
      set_stop: 'Is reported, and gets the default stop',
      close: 'Is reported and closed',
    }),

    copy_in: { ...toggle('The firm forbids copying trades to this account'), inverted: true },
    copy_out: { ...toggle('The firm forbids copying trades from this account'), inverted: true },
  };
  return Object.entries(specs).map(([name, spec]) => ({ name, ...spec }));
}

/** The limits as the fields hold them: a rule about money also says which unit is chosen. */
export function typedLimits(limits: Limits): object {
  const withUnit = (rule: { percent?: number } | undefined) =>
    rule && { ...rule, unit: rule.percent === undefined ? 'amount' : 'percent' };
  const { max_drawdown: drawdown, min_trading_days: days, started_at } = limits;
  const rules = Object.keys(MONEY_LABELS).filter((name) => name in limits) as Exclude<
    MoneyRule,
    `${string}.${string}`
  >[];
  return {
    ...limits,
    ...Object.fromEntries(rules.map((name) => [name, withUnit(limits[name])])),
    ...(drawdown?.trailing === true && { max_drawdown: { ...withUnit(drawdown), trailing: 'equity' } }),
    ...(days && { min_trading_days: { ...days, min_profit: withUnit(days.min_profit) } }),
    started_at: started_at && localTime(started_at),
  };
}
