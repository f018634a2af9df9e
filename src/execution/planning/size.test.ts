import Big from 'big.js';
import { expect, it } from 'vitest';
import { SPEC } from '../lanes/lanes.fixture.js';
import { refuseMargin, sizeEntry } from './size.js';

const info = { balance: 10_000, equity: 10_000, currency: 'USD', margin_free: 500 };
const lots = (value: number) => ({ kind: 'lots', value });
const ONE_PERCENT = { kind: 'risk_percent', value: 1 };

it.each([
  [{ kind: 'default' }, {}, 0.01],
  [lots(0.29), {}, 0.29],
  [lots(0.29999999999999993), {}, 0.3],
  [lots(0.119), { settings: { multiplier: 2 } }, 0.23],
  [{ ...lots(0.3), share: Big(1).div(3) }, {}, 0.1],
  [{ kind: 'exact', lots: Big(0.5), sum: '' }, { settings: { multiplier: 2 } }, 0.5],
  [ONE_PERCENT, {}, 0.4],
  [ONE_PERCENT, { info: { ...info, equity: 5000 } }, 0.2],
  [ONE_PERCENT, { info: { ...info, equity: 50_000 } }, 0.4],
  [{ kind: 'risk_amount', value: 74 }, {}, 0.29],
  [ONE_PERCENT, { info: { ...info, equity: -5 } }, 'size_too_small'],
  [ONE_PERCENT, { perLot: undefined }, 'invalid_stops'],
  [lots(0.009), {}, 'size_too_small'],
  [lots(10), {}, 10],
  [lots(10.01), {}, 'size_too_large'],
  [lots(101), { settings: { maxLots: 500 } }, 'size_too_large'],
])('sizes %j with %j as %s', (wanted, facts, expected) => {
  const sized = sizeEntry(wanted, { settings: {}, spec: SPEC, info, perLot: 250, ...facts });
  expect(sized.lots ?? sized.reason).toBe(expected);
});

it('refuses beyond the free margin, and leaves the broker to judge one that is not known', () => {
  expect([500, 501, null].map((margin) => refuseMargin(1, margin, info)?.reason)).toEqual([
    undefined,
    'no_margin',
    undefined,
  ]);
});

it.each([
  [lots(0.1), {}, '0.1 lots.'],
  [{ kind: 'default' }, {}, "0.01 lots (the symbol's minimum)."],
  [lots(0.119), {}, '0.119 lots, rounded down to 0.11 in steps of 0.01.'],
  [lots(0.1), { multiplier: 2 }, '0.1 lots x the multiplier 2 = 0.2 lots.'],
  [{ ...lots(0.4), share: Big(0.5) }, {}, "0.4 lots x this add's share 0.5 = 0.2 lots."],
])('writes out %j with %j', (wanted, settings, sum) => {
  expect(sizeEntry(wanted, { settings, spec: SPEC, info }).sum).toBe(sum);
});
