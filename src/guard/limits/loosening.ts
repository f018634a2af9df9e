import type { Limits, LossLimit } from '../../trading/limits.js';
import { opensLonger } from '../calendar.js';

const CEILINGS = [
  'max_lots_per_order',
  'max_lots_per_symbol',
  'max_total_lots',
  'max_open_positions',
  'max_spread_points',
  'max_entries_per_day',
] as const;
const BY_THE_CLOCK = ['daily_loss', 'max_entries_per_day', 'trading_hours', 'flatten_before_weekend'] as const;

type IsLooser<Name extends keyof Limits> = (
  before: NonNullable<Limits[Name]>,
  after: NonNullable<Limits[Name]>,
) => boolean;

const raises = (before = Infinity, after = Infinity) => after > before;
/** A percentage and an amount cannot be compared, so a change from one to the other counts too. */
const allowsMore = (before: LossLimit, after: LossLimit) =>
  raises(before.percent, after.percent) ||
  raises(before.amount, after.amount) ||
  (after.buffer_percent ?? 0) < (before.buffer_percent ?? 0);

/** The fields in which `after` may allow something that `before` bars. */
export function loosened(before: Limits, after: Limits, nowMs: number): (keyof Limits)[] {
  const check = <Name extends keyof Limits>(name: Name, isLooser: IsLooser<Name>) => {
    const was = before[name];
    const is = after[name];
    return was === undefined || (is !== undefined && !isLooser(was, is)) ? [] : [name];
  };
  const now = new Date(nowMs).toISOString();
  const lifted = before.blackouts?.some(
    (old) => old.to > now && !after.blackouts?.some(({ from, to }) => from <= old.from && to >= old.to),
  );
  // Another zone or reset time would begin a new day, and so forgive today's loss and entries.
  const keepsTime = BY_THE_CLOCK.some((name) => before[name]);
  const countsDays = before.daily_loss ?? before.max_entries_per_day;

  return [
    ...CEILINGS.flatMap((name) => check(name, raises)),
    ...check('allowed_symbols', (was, is) => is.some((symbol) => !was.includes(symbol))),
    ...(before.require_stop && !after.require_stop ? (['require_stop'] as const) : []),
    ...check('default_stop', allowsMore),
    ...check('max_risk_per_trade', allowsMore),
    ...check('trading_hours', opensLonger),
    ...(lifted ? (['blackouts'] as const) : []),
    ...check('flatten_before_weekend', (was, is) => is > was),
    ...check(
      'daily_loss',
      (was, is) =>
        allowsMore(was, is) ||
        ![was.basis ?? 'higher', 'higher'].includes(is.basis ?? 'higher') ||
        (is.lift_at_reset === true && !was.lift_at_reset),
    ),
    ...check(
      'max_drawdown',
      (was, is) =>
        allowsMore(was, is) || (was.trailing === true && !is.trailing) || was.from_balance !== is.from_balance,
    ),
    ...(countsDays && (before.reset_time ?? '00:00') !== (after.reset_time ?? '00:00')
      ? (['reset_time'] as const)
      : []),
    ...(keepsTime && (before.zone ?? 'UTC') !== (after.zone ?? 'UTC') ? (['zone'] as const) : []),
  ];
}
