import { expect, it } from 'vitest';
import { commissionOn, commissionsIn, lossPerLot, riskPerLot, totalRisk } from './risk.js';

const deal = (symbol: string, entry: string, volume: number, commission: number, fee = 0) => ({
  symbol,
  entry,
  volume,
  commission,
  fee,
});
const GOLD = { volume_max: 50, tick_size: 0.01, tick_value_loss: 0.1 };

it('learns what each side of a lot costs from the deals, fees included', () => {
  const known = commissionsIn([
    deal('EURUSD', 'in', 0.01, -0.04),
    deal('EURUSD', 'in', 1.99, -6.96),
    deal('EURUSD', 'out', 2, -6, -1),
    deal('EURUSD', 'inout', 4, -100),
    deal('EURUSD', 'out_by', 4, 0),
    deal('', 'in', 0, 0),
    deal('US500', 'in', 1, 0),
    deal('US500', 'out', 1, 0.5),
    deal('XAUUSD', 'in', 1, -5),
  ]);
  expect(['EURUSD', 'US500', 'XAUUSD', 'GBPUSD'].map((symbol) => commissionOn(symbol, known))).toEqual([
    { opening: 3.5, closing: 3.5 },
    { opening: 0, closing: 0 },
    { opening: 5, closing: 3.5 },
    { opening: 5, closing: 3.5 },
  ]);
});

it("goes by the terminal's calculation where the tick value is a tenth of the truth", () => {
  expect(lossPerLot({ price: 2400, sl: 2390 }, -50_000, GOLD)).toBe(1000);
});

it.each([
  ['has no figure, and no tick value is trusted', null],
  ['calls the loss nothing', 0],
])('has no figure when the terminal %s', (_why, profit) => {
  expect(lossPerLot({ price: 2400, sl: 2390 }, profit, { ...GOLD, tick_value_loss: 0 })).toBeNull();
});

it('charges an open position only for closing, and has no total if one part has none', () => {
  const commission = { opening: 3.5, closing: 3.5 };
  expect([riskPerLot(50, commission, false), riskPerLot(50, commission, true)]).toEqual([57, 53.5]);
  expect(totalRisk([{ lots: 1.75, perLot: 57 }])).toBe(99.75);
  expect(
    totalRisk([
      { lots: 1, perLot: 57 },
      { lots: 0.01, perLot: null },
    ]),
  ).toBeNull();
});
