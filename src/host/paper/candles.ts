import type { CandleQuery } from '../../protocol/methods.js';
import { toBrokerMs, toUtcMs, type BrokerClock } from '../../trading/broker-time.js';
import type { Candle } from '../../trading/records.js';
import type { Timeframe } from '../../trading/vocabulary.js';
import type { RandomWalk } from './random-walk.js';

const DAY_S = 86_400;
const UNIT_S: Record<string, number> = { M: 60, H: 3600, D: DAY_S, W: 7 * DAY_S };
/** MT5's weeks open on Sunday, and the epoch began on a Thursday. */
const FIRST_SUNDAY_S = 3 * DAY_S;
const HISTORY_BEGINS_S = Date.UTC(2010, 0) / 1000;
const WINTER_OFFSET_S = 2 * 3600;

interface Chart {
  walk: RandomWalk;
  spreadPoints: number;
  clock: BrokerClock;
  nowUtcS: number;
  /** The account's bid, which is not the walk's while the price is held. */
  bid: number;
}

/** Newest first, and lazily, so that the caller can pause between candles. */
export function* candlesBackwards(chart: Chart, query: CandleQuery): Generator<Candle> {
  const { walk, nowUtcS } = chart;
  // Starting from the winter offset makes the hours around a clock change convert the same way all year.
  const clock = chart.clock.zone ? { ...chart.clock, offsetS: WINTER_OFFSET_S } : chart.clock;
  const toUtcS = (brokerS: number) => toUtcMs(brokerS * 1000, clock) / 1000;

  const lastS = Math.min(query.toS ?? Infinity, toBrokerMs(nowUtcS * 1000, clock) / 1000);
  if (lastS < HISTORY_BEGINS_S) return;
  let endS = Math.min(nowUtcS, toUtcS(openingS(query.timeframe, lastS, 1)) - 1);

  for (let back = 0, left = query.count; left > 0; back++) {
    const time = openingS(query.timeframe, lastS, -back);
    if (time < HISTORY_BEGINS_S) return;
    const startS = toUtcS(time);
    // The hour that the clock skips in spring has no candles.
    if (startS > endS) continue;

    const close = endS === nowUtcS ? chart.bid : walk.bidAt(endS);
    const { high, low } = walk.extremes(startS, endS);
    yield {
      time,
      open: walk.bidAt(startS),
      high: Math.max(high, close),
      low: Math.min(low, close),
      close,
      tick_volume: endS - startS + 1,
      spread: chart.spreadPoints,
    };
    endS = startS - 1;
    left--;
  }
}

/** When the candle opens that is `shift` candles after the one holding `brokerS`. */
function openingS(timeframe: Timeframe, brokerS: number, shift: number): number {
  if (timeframe === 'MN1') {
    const date = new Date(brokerS * 1000);
    return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + shift) / 1000;
  }
  const lengthS = (UNIT_S[timeframe.charAt(0)] ?? DAY_S) * Number(timeframe.slice(1));
  return FIRST_SUNDAY_S + (Math.floor((brokerS - FIRST_SUNDAY_S) / lengthS) + shift) * lengthS;
}
