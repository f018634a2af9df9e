/** The figures of a chart that a trader sets levels by. Times are seconds on the broker's clock. Pure. */
import { DateTime } from 'luxon';
import { difference, sum } from '../trading/grid.js';
import type { Candle } from '../trading/records.js';
import type { Timeframe } from '../trading/vocabulary.js';

export const ATR_PERIOD = 14;
/** Enough daily candles to reach back past the previous week, and to see whether the symbol trades at weekends. */
export const DAYS_NEEDED = 21;

const DAY_S = 86_400;
const UNITS = { M: 'minutes', H: 'hours', D: 'days', W: 'weeks' } as const;
const [SATURDAY, SUNDAY] = [6, 0];

// MT5 writes the broker's wall clock as if it were UTC.
const wallClock = (seconds: number) => DateTime.fromSeconds(seconds, { zone: 'utc' });
const dayOf = (seconds: number) => Math.floor(seconds / DAY_S);
const weekdayOf = (day: number) => wallClock(day * DAY_S).weekday % 7;
const dateOf = (day: number) => wallClock(day * DAY_S).toFormat('yyyy-MM-dd');

function closingS({ time }: Candle, timeframe: Timeframe): number {
  const unit = timeframe === 'MN1' ? 'months' : UNITS[timeframe.charAt(0) as keyof typeof UNITS];
  return wallClock(time)
    .plus({ [unit]: Number(timeframe.replace(/\D/g, '')) })
    .toSeconds();
}

/** The plain mean of the last closed candles' true ranges, as MT5's own indicator has it. Null with too few. */
export function averageTrueRange(candles: readonly Candle[], timeframe: Timeframe, nowS: number): number | null {
  const closed = candles.filter((candle) => closingS(candle, timeframe) <= nowS).slice(-(ATR_PERIOD + 1));
  if (closed.length <= ATR_PERIOD) return null;
  const ranges = closed.slice(1).map(({ high, low }, index) => {
    const closeBefore = closed[index]?.close ?? low;
    return difference(Math.max(high, closeBefore), Math.min(low, closeBefore));
  });
  return sum(ranges) / ATR_PERIOD;
}

/**
 * Where the market closes at weekends, a broker's clock can still leave an hour or two on a Sunday or a Saturday. Those
 * belong to the Monday after and the Friday before. A symbol with candles on both days of a weekend trades every day.
 */
function calendarOf(daily: readonly Candle[]) {
  const days = daily.map(({ time }) => dayOf(time));
  const everyDay = days.some((day) => weekdayOf(day) === SATURDAY && days.includes(day + 1));
  const tradingDayOf = (day: number) => {
    if (everyDay) return day;
    return day + (weekdayOf(day) === SUNDAY ? 1 : 0) - (weekdayOf(day) === SATURDAY ? 1 : 0);
  };
  /** On a day without trading, the Monday to come. */
  const todayAt = (nowS: number) => {
    const day = dayOf(nowS);
    return !everyDay && weekdayOf(day) === SATURDAY ? day + 2 : tradingDayOf(day);
  };
  return { todayAt, dated: daily.map((candle) => ({ ...candle, day: tradingDayOf(dayOf(candle.time)) })) };
}

/** MT5 answers from the history that it has, and fetches the rest afterwards. A weekend's tick may have no candle. */
export function lagsBehind(daily: readonly Candle[], tickS: number): boolean {
  const [last, tickDay] = [daily.at(-1), dayOf(tickS)];
  return last !== undefined && dayOf(last.time) < tickDay && ![SATURDAY, SUNDAY].includes(weekdayOf(tickDay));
}

function rangeOf(candles: readonly (Candle & { day: number })[]) {
  const [first, last] = [candles[0], candles.at(-1)];
  if (!first || !last) return null;
  return {
    first_day: dateOf(first.day),
    last_day: dateOf(last.day),
    high: Math.max(...candles.map(({ high }) => high)),
    low: Math.min(...candles.map(({ low }) => low)),
    close: last.close,
  };
}

/** The last trading day before today, from daily candles with the oldest first. */
export function previousDay(daily: readonly Candle[], nowS: number) {
  const { todayAt, dated } = calendarOf(daily);
  const last = dated.findLast(({ day }) => day < todayAt(nowS));
  const range = rangeOf(dated.filter(({ day }) => day === last?.day));
  return range && { trading_day: range.last_day, high: range.high, low: range.low, close: range.close };
}

/** The week from Sunday to Saturday before this one, as in MT5's weekly candles. Null unless history reaches past it. */
export function previousWeek(daily: readonly Candle[], nowS: number) {
  const { todayAt, dated } = calendarOf(daily);
  const thisSunday = todayAt(nowS) - weekdayOf(todayAt(nowS));
  if (!dated.some(({ day }) => day < thisSunday - 7)) return null;
  return rangeOf(dated.filter(({ day }) => day >= thisSunday - 7 && day < thisSunday));
}
