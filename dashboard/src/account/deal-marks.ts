import { sum } from '../../../src/trading/grid';

/** Generous for the chart's 12 px figures. */
const CHARACTER_PX = 8;

export interface MarkedFill {
  type: string | null;
  time_msc: number;
  volume: number;
}

export interface DealMark {
  /** Its candle's. */
  time: number;
  side: 'buy' | 'sell';
  /** The lots, or empty where there is no room for them. */
  text: string;
}

/** One mark for each candle and side, oldest first. Of two labels that would touch, the later one stays. */
export function dealMarks(deals: readonly MarkedFill[], candleTimes: readonly number[], candlePx: number): DealMark[] {
  const groups = new Map<string, { index: number; side: DealMark['side']; lots: number[] }>();
  for (const { type: side, time_msc, volume } of deals) {
    const index = candleTimes.findLastIndex((time) => time <= time_msc / 1000);
    if (index < 0 || (side !== 'buy' && side !== 'sell')) continue;
    const key = `${index} ${side}`;
    groups.set(key, { index, side, lots: [...(groups.get(key)?.lots ?? []), volume] });
  }

  const labelled: { index: number; halfPx: number }[] = [];
  const newestFirst = [...groups.values()].sort((a, b) => b.index - a.index);
  const marks = newestFirst.map(({ index, side, lots }) => {
    const text = String(sum(lots));
    const halfPx = (text.length * CHARACTER_PX) / 2;
    // A candle's own two labels are above and below it.
    const fits = labelled.every(
      (later) => later.index === index || (later.index - index) * candlePx >= later.halfPx + halfPx,
    );
    if (fits) labelled.push({ index, halfPx });
    return { time: candleTimes[index] ?? 0, side, text: fits ? text : '' };
  });
  return marks.reverse();
}
