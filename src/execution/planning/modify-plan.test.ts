import { expect, it } from 'vitest';
import { aPosition, anOrder } from '../../orders/requests/requests.fixture.js';
import { PLAIN_WORDING } from '../instructions/owner.js';
import { EURUSD, QUOTE, aHolding, firing, owning } from '../lanes/lanes.fixture.js';
import { planModify } from './modify-plan.js';

const pips = (value: number) => ({ unit: 'pips', value });
const order = anOrder('8', { type: 'buy_limit', price_open: 1.09, sl: 1.08 });
const LIVE = owning([aPosition('1', { price_open: 1.099, sl: 1.098 })], {
  orders: [{ order, holding: aHolding('8', { pending: true }) }],
});
const POSITIONS = { only: 'positions' };

// Each outcome is a step's intent, a reason, or else the managed stops that it sets.
it.each([
  [
    'levels from each entry price',
    { sl: pips(20) },
    {},
    [
      { sl: 1.097, tp: undefined },
      { order: '8', sl: 1.088 },
    ],
  ],
  ['levels from the market', { ...POSITIONS, sl: pips(5), fromMarket: true }, {}, [{ sl: 1.0995 }]],
  ['a cleared level', { sl: 'clear' }, {}, [{ sl: 0 }, { sl: 0 }]],
  ['no step for a level that is there', { ...POSITIONS, sl: pips(10), trailing: 'clear' }, {}, [{ trailing: null }]],
  ['a stop beyond the price', { ...POSITIONS, sl: { unit: 'price', value: 1.2 } }, {}, ['invalid_stops']],
  ['only the order, given an entry', { entry: { at: pips(30) }, sl: pips(10) }, {}, [{ price: 1.0971, sl: 1.0961 }]],
  ['an order moved past its stop', { entry: { at: pips(300) } }, {}, ['invalid_stops']],
  ['no order of another type', { entry: { type: 'stop', at: pips(30) } }, {}, []],
  ['nothing on the other side', { side: 'sell', sl: pips(20) }, {}, []],
  ['nothing that a later alert opened', { sl: pips(20) }, { firing: firing(0) }, []],
  ['a position at any age, an order only in time', { sl: pips(20) }, { enterByMs: -1 }, [{ sl: 1.097 }, 'stale']],
])('plans %s', (_, instruction, job, expected) => {
  const context = { instrument: EURUSD, quote: QUOTE, clock: null, nowMs: 0, wording: PLAIN_WORDING };
  const changes = planModify(LIVE, {
    job: { instruction, firing: firing(5), enterByMs: 0, ...job },
    instruction,
    context,
    delivery: 'd',
    exitPlans: [],
  });
  expect(changes.map(({ outcome }) => outcome.step?.intent ?? outcome.reason ?? outcome.rules)).toMatchObject(expected);
});
