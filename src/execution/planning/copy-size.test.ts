import { expect, it } from 'vitest';
import { SPEC } from '../lanes/lanes.fixture.js';
import { lotsToCopy, sizeCopy } from './copy-size.js';

const spec = { ...SPEC, contract_size: 100_000, currency_profit: 'USD', tick_value: 1 };
const figures = { currency: 'USD', balance: 10_000, equity: 8000 };
const NEW = { position: 'a', side: 'buy', leaderLots: 1, copiedLots: 0, lots: 0 };
const HELD = { ...NEW, leaderLots: 2, copiedLots: 1, lots: 0.5 };

it.each([
  ['equity', 1, { info: { equity: 4000 } }, 0.5],
  ['balance', 2, { info: { balance: 2500 } }, 0.5],
  ['lots', 0.3, { info: { equity: 1 } }, 0.3],
  ['fixed', 0.07, { spec: { contract_size: 1000 } }, 0.07],
  ['risk', 1, { lossPerLot: 400 }, 0.2],
  ['risk', 1, {}, 'invalid_stops'],
  ['lots', 1, { spec: { contract_size: 10_000 } }, 10],
  ['equity', 1, { spec: { contract_size: 10_000, tick_value: 0.1 } }, 10],
  // 6,400 EUR at 1.25 are the leader's 8,000 USD.
  ['equity', 1, { info: { currency: 'EUR', equity: 6400 }, spec: { tick_value: 0.8 } }, 1],
  // 80,000 cents are a tenth of the leader's money, and a lot is a hundredth of the leader's.
  ['equity', 1, { info: { currency: 'USC', equity: 80_000 }, spec: { contract_size: 1000 } }, 10],
  ['equity', 1, { info: { currency: 'EUR' }, spec: { tick_value: 0 } }, 'no_price'],
  ['equity', 1, { leader: { equity: 0 } }, 'invalid'],
  ['equity', 1, { info: { equity: -50 } }, 0],
  // Only an equity's noise is made up for: less than 0.1%, and less than a tenth of a step.
  ['equity', 1, { info: { equity: 7996 } }, 1],
  ['equity', 1, { info: { equity: 7992 } }, 0.999],
  ['equity', 0.01, { info: { equity: 7996 } }, 0.01],
  ['equity', 0.01, { info: { equity: 7960 } }, 0.00995],
  ['equity', 10, { info: { equity: 7996 } }, 9.995],
  ['balance', 1, { info: { balance: 9995 } }, 0.9995],
  // An add keeps its position's ratio of a half, unless the follower's funds have fallen well below that.
  ['equity', 1, { share: HELD, info: { equity: 6000 } }, 0.5],
  ['equity', 1, { share: HELD, info: { equity: 3800 } }, 0.5],
  ['equity', 1, { share: HELD, info: { equity: 2000 } }, 0.25],
])('sizes one lot by %s x %s with %j as %s', (mode, multiplier, facts, expected) => {
  const fill = { position: 'a', lots: 1, leader: { ...figures, spec, ...facts.leader } };
  const follower = { ...facts, info: { ...figures, ...facts.info }, spec: { ...spec, ...facts.spec } };
  const sized = sizeCopy({ mode, multiplier }, fill, 1, facts.share ?? NEW, follower);
  expect(sized.lots ?? sized.reason).toBe(expected);
});

it('copies only what is left of a fill that waited while the leader closed some', () => {
  expect(lotsToCopy({ lots: 1 }, 2, { ...HELD, leaderLots: 1, copiedLots: 0.5 })).toBe(0.5);
  expect(lotsToCopy({ lots: 1 }, 1, { ...NEW, leaderLots: 0.25 })).toBe(0.25);
});
