/** Which changes relax a limit. Where two settings cannot be compared, a change between them counts as relaxing. */
import { isDeepStrictEqual } from 'node:util';
import {
  IMPACTS,
  MANUAL_ACTIONS,
  WINDOW_ACTIONS,
  type Limits,
  type Money,
  type NewsRule,
  type WindowAction,
} from '../../trading/limits.js';
import { opensLonger } from '../calendar.js';
import { DEFAULT_ACTION } from '../closed-window.js';
import { trailOf } from '../losses/drawdown.js';
import { presetNamed } from './presets/find-preset.js';

/** The rules that count something from one reset to the next. */
const BY_THE_DAY = [
  'daily_loss',
  'max_entries_per_day',
  'max_requests_per_day',
  'pause_after_losses',
  'min_trading_days',
  'best_day',
] as const;
/** The rules that count from the start of a challenge. */
const FROM_THE_START = ['max_drawdown', 'profit_target', 'min_trading_days', 'best_day', 'pause_after_losses'] as const;

interface Change {
  before: Limits;
  after: Limits;
  nowMs: number;
}
type Value<Name extends keyof Limits> = NonNullable<Limits[Name]>;
/** It is given undefined for a field that is not set. */
type IsLooser<Field> = (was: Field, is: Field, change: Change) => boolean;
/** One test for each field, so that a new field does not compile until it has one. */
type Tests<Fields> = { [Name in keyof Required<Fields>]: IsLooser<Fields[Name]> };

function looserIn<Fields>(tests: Tests<Fields>, was: Fields, is: Fields, change: Change): (keyof Fields)[] {
  return (Object.keys(tests) as (keyof Fields)[]).filter((name) => tests[name](was[name], is[name], change));
}

/** A rule may always be added, and never removed. */
function rule<Rule>(isLooser: IsLooser<Rule>): IsLooser<Rule | undefined> {
  return (was, is, change) => was !== undefined && (is === undefined || isLooser(was, is, change));
}

function byField<Fields>(tests: Tests<Fields>): IsLooser<Fields> {
  return (was, is, change) => looserIn(tests, was, is, change).length > 0;
}

/** Entries go on past a profit target while the days or the best day's share are unmet, so asking for more relaxes it. */
function besideTarget<Rule>(isLooser: IsLooser<Rule>): IsLooser<Rule> {
  return (was, is, change) => (change.before.profit_target ? !isDeepStrictEqual(was, is) : isLooser(was, is, change));
}

const raises = (was = Infinity, is = Infinity) => is > was;
const lowers = (was = 0, is = 0) => is < was;
const turnsOff = (was = false, is = false) => was && !is;
const turnsOn = (was = false, is = false) => is && !was;
const permits = (was = true, is = true) => is && !was;
const weakens = (was: WindowAction = DEFAULT_ACTION, is: WindowAction = DEFAULT_ACTION) =>
  WINDOW_ACTIONS.indexOf(is) < WINDOW_ACTIONS.indexOf(was);
const hasAny = (limits: Limits, names: readonly (keyof Limits)[]) => names.some((name) => limits[name] !== undefined);
const countsDays = (limits: Limits) =>
  hasAny(limits, BY_THE_DAY) || limits.max_drawdown?.trailing === 'day_end_balance';

function hasRulesOf({ id, phase }: Value<'from_preset'>, limits: Limits): boolean {
  const rules = presetNamed(id)?.phases.find((each) => each.phase === phase)?.limits;
  return rules !== undefined && isDeepStrictEqual({ ...limits, ...rules }, limits);
}

/** A change from a percentage to an amount removes the one, which raises it without bound. */
const SIZE: Tests<Money> = { percent: raises, amount: raises };
const allowsMore = rule(byField(SIZE));

const isLooserBlackout = byField<Value<'blackouts'>[number]>({
  from: (was, is) => is > was,
  to: (was, is) => is < was,
  action: weakens,
});
const isLooserNews = byField<NewsRule>({
  impact: (was, is) => IMPACTS.indexOf(is) > IMPACTS.indexOf(was),
  minutes_before: lowers,
  minutes_after: lowers,
  action: weakens,
});

const TESTS: Tests<Limits> = {
  max_lots_per_order: raises,
  max_lots_per_symbol: raises,
  max_total_lots: raises,
  max_open_positions: raises,
  max_spread_points: raises,
  max_entries_per_day: raises,
  max_requests_per_day: raises,
  min_hold_seconds: lowers,
  allowed_symbols: rule((was, is) => is.some((symbol) => !was.includes(symbol))),
  require_stop: turnsOff,
  no_opposite_positions: turnsOff,
  default_stop: allowsMore,
  max_risk_per_trade: allowsMore,
  max_open_risk: allowsMore,
  trading_hours: rule(opensLonger),
  outside_hours: (was, is, { before }) => before.trading_hours !== undefined && weakens(was, is),
  blackouts: (was = [], is = [], change) =>
    was.some((old) => Date.parse(old.to) > change.nowMs && is.every((each) => isLooserBlackout(old, each, change))),
  flatten_before_weekend: rule((was, is) => is > was),
  news: rule((was, is, change) => was.some((old) => is.every((each) => isLooserNews(old, each, change)))),
  // A symbol's entry replaces the broker's currencies, so a new one can take some away too.
  symbol_currencies: (was = {}, is = {}, { before }) =>
    before.news !== undefined &&
    (Object.keys(is).some((symbol) => !Object.hasOwn(was, symbol)) ||
      Object.entries(was).some(
        ([symbol, currencies]) => !Object.hasOwn(is, symbol) || currencies.some((each) => !is[symbol]?.includes(each)),
      )),
  pause_after_losses: rule(
    byField<Value<'pause_after_losses'>>({
      losses: raises,
      // Without minutes the pause lasts until the reset, which may be sooner or later.
      minutes: (was, is) => (was === undefined ? is !== undefined : lowers(was, is)),
    }),
  ),
  on_manual_breach: (was = 'notify', is = 'notify') => MANUAL_ACTIONS.indexOf(is) < MANUAL_ACTIONS.indexOf(was),
  copy_in: permits,
  copy_out: permits,
  daily_loss: rule(
    byField<Value<'daily_loss'>>({
      ...SIZE,
      buffer_percent: lowers,
      of: (was = 'opening', is = 'opening') => was !== is,
      basis: (was = 'higher', is = 'higher') => is !== was && is !== 'higher',
      lift_at_reset: turnsOn,
    }),
  ),
  max_drawdown: rule(
    byField<Value<'max_drawdown'>>({
      ...SIZE,
      buffer_percent: lowers,
      // The highest balance can be above the highest equity, or below it.
      trailing: (_was, _is, { before, after }) => trailOf(before) !== undefined && trailOf(before) !== trailOf(after),
      lock_at_initial: (was, is, { before }) => Boolean(before.max_drawdown?.trailing) && turnsOn(was, is),
      on_payout: (was, is) => was !== is && !(was === undefined && is === 'keep'),
      from_balance: (was, is) => was !== is,
      highest: lowers,
    }),
  ),
  profit_target: allowsMore,
  min_trading_days: besideTarget(
    rule(
      byField<Value<'min_trading_days'>>({
        days: lowers,
        min_profit: (was, is) =>
          was && is ? lowers(was.percent, is.percent) || lowers(was.amount, is.amount) : was !== is,
      }),
    ),
  ),
  best_day: besideTarget(
    rule(
      byField<Value<'best_day'>>({ percent: raises, of: (was = 'net', is = 'net') => was === 'net' && is !== 'net' }),
    ),
  ),
  // Another start moves the floors, and has the history read anew.
  initial_balance: (was, is, { before }) =>
    was !== is && (hasAny(before, FROM_THE_START) || before.daily_loss?.of === 'initial'),
  started_at: (was, is, { before }) => was !== is && hasAny(before, [...FROM_THE_START, 'daily_loss']),
  // Another zone or reset time would begin a new day, and so forgive today's loss and entries.
  reset_time: (was = '00:00', is = '00:00', { before }) => was !== is && countsDays(before),
  zone: (was = 'UTC', is = 'UTC', { before }) =>
    was !== is && (countsDays(before) || hasAny(before, ['trading_hours', 'flatten_before_weekend'])),
  // A person's next change of phase goes by the label, so a false one would keep that phase's rules from being set.
  from_preset: rule((was, is, { after }) => was.id !== is.id || (was.phase !== is.phase && !hasRulesOf(is, after))),
};

/** The fields in which `after` may allow something that `before` bars. */
export function loosened(before: Limits, after: Limits, nowMs: number): (keyof Limits)[] {
  return looserIn(TESTS, before, after, { before, after, nowMs });
}
