import { expect, it } from 'vitest';
import { assessChange } from './assessment.js';

it('names the price and the stop that it judged in a change of a pending order', async () => {
  const order = {
    ticket: '1',
    symbol: 'EURUSD',
    type: 'buy_limit',
    volume_current: 1,
    price_open: 1.095,
    price_stoplimit: 0,
    sl: 1.09,
  };
  const snapshot = {
    info: { margin_mode: 'hedging' },
    positions: [],
    orders: [order],
    inFlight: { unseen: [] },
    unconfirmed: [],
    stopsOwed: new Map(),
  };
  const intent = { kind: 'modify', symbol: 'EURUSD', order: '1', tp: 1.2 };
  expect((await assessChange(intent, { limits: { max_risk_per_trade: { percent: 1 } }, snapshot })).intent).toEqual({
    ...intent,
    price: 1.095,
    stoplimit: 0,
    sl: 1.09,
  });
});
