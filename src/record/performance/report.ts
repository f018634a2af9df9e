/** A period's tallies as callers are shown them. Pure. */
import type { Name } from '../../wording/ids.js';
import { DAY_S } from '../period.js';
import { strategyName } from '../strategy.js';
import type { AccountPerformanceQuery, Report } from './performance.dto.js';
import type { PeriodTallies } from './period-tallies.js';
import type { Tally } from './tally.js';

type Figures = Omit<Report, 'currency' | 'money' | 'accounts' | 'open_profit'>;

export function figuresOfPeriod(
  tallies: PeriodTallies,
  digits: number,
  names: ReadonlyMap<string, Name>,
  { limit, curves }: Pick<AccountPerformanceQuery, 'limit' | 'curves'>,
): Figures {
  const totals = (tally: Tally) => ({ ...tally.results(digits), ...tally.costs(digits) });
  const curveOf = (strategy: string) =>
    [...(tallies.curves.get(strategy) ?? [])].map(([day, cents]) => ({ day: dateOf(day), net: cents / 10 ** digits }));
  const sizes = { by_strategy: tallies.byStrategy, by_symbol: tallies.bySymbol, by_day: tallies.byDay };
  const cut = Object.entries(sizes).flatMap(([list, { size }]) => (size > limit ? list : []));
  return {
    ...totals(tallies.total),
    transfers: tallies.transfers.results(digits).net,
    by_source: bestFirst(tallies.bySource).map(([source, tally]) => ({ source, ...totals(tally) })),
    by_strategy: bestFirst(tallies.byStrategy, limit).map(([strategy, tally]) => ({
      strategy,
      name: strategyName(strategy, names),
      ...tally.results(digits),
      ...(curves && { curve: curveOf(strategy) }),
    })),
    by_symbol: bestFirst(tallies.bySymbol, limit).map(([symbol, tally]) => ({ symbol, ...totals(tally) })),
    by_day: ascending(tallies.byDay)
      .slice(-limit)
      .map(([day, tally]) => ({ day: dateOf(day), ...tally.results(digits) })),
    by_hour: ascending(tallies.byHour).map(([hour, tally]) => ({ hour, ...tally.results(digits) })),
    ...(cut.length > 0 && { cut }),
  };
}

/** Beyond `limit`, those that moved the result least are left out. */
function bestFirst<Key>(tallies: ReadonlyMap<Key, Tally>, limit?: number): [Key, Tally][] {
  const largest = [...tallies].sort(([, a], [, b]) => Math.abs(b.netCents) - Math.abs(a.netCents)).slice(0, limit);
  return largest.sort(([, a], [, b]) => b.netCents - a.netCents);
}

const ascending = (tallies: ReadonlyMap<number, Tally>) => [...tallies].sort(([a], [b]) => a - b);
const dateOf = (day: number) => new Date(day * DAY_S * 1000).toISOString().slice(0, 10);
