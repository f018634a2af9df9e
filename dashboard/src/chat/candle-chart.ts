/** Candles with a trade's levels across them. */
import type { Schemas } from '../api/client';
import { axisLabels, drawing, scaleOf, svg } from './drawing';
import { el } from './elements';

export interface Level {
  kind: 'entry' | 'stop' | 'target';
  price: number;
  /** A line each. */
  labels: string[];
}

const HEIGHT = 200;
/** Each candle's share of the width, and the empty shares to the right of the last. */
const STEP = 10;
const STEPS_AHEAD = 6;

export function candleChart(title: string, candles: Schemas['CandleView'][], given: Level[]) {
  const levels = given.toSorted((a, b) => b.price - a.price);
  const prices = [...candles.flatMap(({ high, low }) => [high, low]), ...levels.map(({ price }) => price)];
  const y = scaleOf(prices, HEIGHT);
  const width = (candles.length + STEPS_AHEAD) * STEP;
  const box = (className: string, x: number, boxWidth: number, from: number, to: number) => {
    const height = Math.max(1, Math.abs(y(from) - y(to)));
    return svg('rect', { class: className, x, width: boxWidth, y: Math.min(y(from), y(to)), height });
  };

  const entry = levels.find(({ kind }) => kind === 'entry')?.price ?? 0;
  const zones = (['stop', 'target'] as const).map((kind) => {
    const [farthest] = levels
      .filter((level) => level.kind === kind)
      .toSorted((a, b) => Math.abs(b.price - entry) - Math.abs(a.price - entry));
    return farthest && box(`zone ${kind}`, 0, width, entry, farthest.price);
  });
  const bars = candles.map(({ open, high, low, close }, index) => {
    const [x, tone] = [(index + 0.5) * STEP, close < open ? 'loss' : 'gain'];
    return [
      svg('line', { class: tone, x1: x, x2: x, y1: y(high), y2: y(low) }),
      box(`candle ${tone}`, x - STEP * 0.35, STEP * 0.7, open, close),
    ];
  });
  const lines = levels.map(({ kind, price }) =>
    svg('line', { class: `level ${kind}`, x1: 0, x2: width, y1: y(price), y2: y(price) }),
  );
  const labels = levels.flatMap(({ kind, price, labels: texts }) =>
    texts.map((text) => ({ text, className: kind, at: y(price) })),
  );
  return el('div', 'chart', drawing(title, width, HEIGHT, zones, bars, lines), axisLabels(labels, HEIGHT));
}
