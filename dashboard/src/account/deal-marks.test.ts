import { expect, it } from 'vitest';
import { dealMarks } from './deal-marks';

const CANDLES = [60, 120, 180, 240, 300, 360, 420];
const deal = (type: string, seconds: number, volume: number) => ({ type, time_msc: seconds * 1000, volume });

it("adds up a candle's deals by side, and leaves out what is no fill or lies before the chart", () => {
  const deals = [
    deal('buy', 10, 1),
    deal('balance', 61, 0),
    deal('buy', 61, 0.1),
    deal('buy', 119, 0.2),
    deal('sell', 90, 0.3),
  ];
  expect(dealMarks(deals, CANDLES, 6)).toEqual([
    { time: 60, side: 'sell', text: '0.3' },
    { time: 60, side: 'buy', text: '0.3' },
  ]);
});

it.each([
  [6, ['0.1', '', '0.3']],
  [2, ['', '', '0.3']],
  [30, ['0.1', '0.2', '0.3']],
])('with %i px to a candle, labels them %j', (candlePx, texts) => {
  const deals = [deal('buy', 60, 0.1), deal('sell', 360, 0.2), deal('buy', 420, 0.3)];
  expect(dealMarks(deals, CANDLES, candlePx).map(({ text }) => text)).toEqual(texts);
});
