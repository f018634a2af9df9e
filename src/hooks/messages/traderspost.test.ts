import { describe, expect, it } from 'vitest';
import { readMessage } from './read-message.js';

const readText = (text: string) => readMessage(text, { format: 'traderspost', units: {} });
const read = (fields: object) => readText(JSON.stringify({ ticker: 'A', action: 'buy', ...fields }));

const level = (unit: string, value: number) => ({ unit, value });
const LOTS = { kind: 'lots', value: 4 };
const BUY = { action: 'reverse', side: 'buy' };
const CLOSE = { action: 'close', cancelOrders: true };

describe('a TradersPost message', () => {
  // prettier-ignore
  it.each([
    [{}, BUY],
    [{ price: 1.1, time: '2020-01-01T00:00:00Z', interval: '5', extras: { sl: [1] }, extendedHours: true, mine: 1, entry: 'breakout' }, { ...BUY, signalPrice: 1.1, sentAtMs: Date.UTC(2020, 0) }],
    [{ price: 'NaN', time: '{{timenow}}' }, BUY],
    [{ test: true }, { ...BUY, test: true }],
    [{ action: 'Sell', sentiment: 'bearish', quantity: '4' }, { ...BUY, side: 'sell', size: LOTS, includesClose: true }],
    [{ stopLoss: { type: 'stop', percent: 0.6 }, takeProfit: { amount: 2 } }, { ...BUY, sl: level('percent', 0.6), tp: level('distance', 2) }],
    [{ quantityType: 'risk_dollar_amount', quantity: 50, stopLoss: { stopPrice: 1 }, takeProfit: { limitPrice: 2 } }, { ...BUY, size: { kind: 'risk_amount', value: 50 }, sl: level('price', 1), tp: level('price', 2) }],
    [{ orderType: 'market', timeInForce: 'ioc', cancelAfter: 60, rejectAfter: 5 }, { ...BUY, maxAgeS: 5 }],
    [{ cancel: false }, { ...BUY, keepOrders: true }],
    [{ orderType: 'limit', price: 1, cancelAfter: 600 }, { ...BUY, signalPrice: 1, entry: { type: 'limit', at: level('price', 1), expires: { afterS: 600 } } }],
    ...[['dollar_amount', 'worth_amount'], ['percent_of_equity', 'worth_percent']].map(([quantityType, kind]) => [{ quantityType, quantity: 4 }, { ...BUY, size: { kind, value: 4 } }]),
    [{ quantityType: 'risk_percent', quantity: 1, stopLoss: { stopPrice: 1 } }, { ...BUY, size: { kind: 'risk_percent', value: 1 }, sl: level('price', 1) }],
    [{ stopLoss: { type: 'trailing_stop', trailPercent: 1 } }, { ...BUY, sl: level('percent', 1), trailing: { distance: 1, unit: 'percent' } }],
    [{ stopLoss: { stopPrice: 'NaN' } }, { ...BUY, unreadable: expect.stringMatching(/stopPrice` is NaN/) }],
    [{ action: 'exit', orderType: 'limit', limitPrice: 2 }, { action: 'modify', only: 'positions', tp: [{ ...level('price', 2), part: 100 }], limitExit: true }],
    [{ action: 'exit', orderType: 'stop', stopPrice: 1 }, { action: 'modify', only: 'positions', sl: level('price', 1), stopExit: true }],
    [{ action: 'exit', orderType: 'trailing_stop', trailAmount: '1' }, { action: 'modify', only: 'positions', trailing: { distance: 1, unit: 'distance' } }],
    [{ action: 'exit', sl: 1, tp_percent: 2, optionType: 'call', cancel: '', sentiment: '', stopLoss: 5 }, CLOSE],
    [{ action: 'cancel', cancelOrderType: 'stop' }, { action: 'cancel', cancelType: 'stop' }],
    [{ orderType: 'limit', limitPrice: 1, timeInForce: 'day' }, { ...BUY, entry: { type: 'limit', at: level('price', 1), expires: 'day' } }],
    [{ orderType: 'stop_limit', stopPrice: 2, limitPrice: 1 }, { ...BUY, entry: { type: 'stop_limit', at: level('price', 2), limit: 1 } }],
    [{ action: 'add', sentiment: 'short', quantity: 4 }, { action: 'open', side: 'sell', size: LOTS }],
    [{ action: 'add', sentiment: 'long', cancel: true }, { action: 'open', side: 'buy', first: { close: [], cancel: ['buy', 'sell'] } }],
    [{ action: 'add', quantity: 4 }, { action: 'open', size: LOTS }],
    [{ action: 'exit' }, CLOSE],
    [{ action: 'exit', position_size: 0, volume: 1234, risk: 1 }, CLOSE],
    [{ action: 'exit', cancel: false, quantity: 4 }, { action: 'close', portion: LOTS }],
    [{ action: 'exit', quantity: 50, quantityType: 'percent_of_position' }, { ...CLOSE, portion: { kind: 'percent', value: 50 } }],
    [{ sentiment: 'flat', quantity: 'NaN', orderType: 'limit', stopLoss: { stopPrice: null } }, CLOSE],
    [{ action: 'sell', sentiment: 'long', quantity: 4 }, { ...CLOSE, side: 'buy', portion: LOTS, stillHolds: true }],
    [{ action: 'cancel' }, { action: 'cancel' }],
  ])('with %j is read', (fields, meant) => {
    expect(read(fields)).toStrictEqual({ message: { symbol: 'A', ...meant } });
  });

  it.each([
    [{ ticker: undefined }, /`ticker` is required/],
    [{ action: 'close' }, /`action` must be one of buy, sell, exit/],
    [{ action: 'add', sentiment: 'flat' }, /`sentiment` cannot be flat/],
    [{ sentiment: '{{strategy.market_position}}' }, /`sentiment` holds a {{placeholder}}/],
    [{ action: 'sell', sentiment: 'long' }, /`quantity` is required/],
    [{ action: 'exit', sentiment: 'long' }, /`sentiment` cannot be/],
    [{ action: 'exit', quantity: 0 }, /above 0/],
    [{ action: 'exit', orderType: 'stop', stopPrice: 1, quantity: 1 }, /`quantity` is not supported on a stop exit/],
    [{ action: 'exit', timeInForce: 'cls' }, /`timeInForce`/],
    [{ action: 'exit', quantity: 1, quantityType: 'dollar_amount' }, /dollar_amount is not supported/],
    [{ quantity: 1, quantityType: 'percent_of_position' }, /for an add or an exit/],
    [{ quantity: 1, quantityType: 'risk_dollar_amount' }, /needs a `stopLoss`/],
    [{ orderType: 'trailing_stop' }, /trailing_stop is not supported/],
    [{ orderType: 'limit' }, /`limitPrice` is required/],
    [{ orderType: 'market', stopPrice: 1 }, /`stopPrice` has no use on a market order/],
    [{ limitPrice: 1 }, /`limitPrice` needs `orderType`/],
    [{ orderType: 'limit', limitPrice: 1, timeInForce: 'fok' }, /`timeInForce` must be one of day, gtc/],
    ...['sl', 'SL', 'stop', 'stopLossPips', 'sl_price', 'trail', 'SLPrice', 'slprice', 'SLpips', 'stoplosspips'].map(
      (name) => [{ quantity: 0.3, [name]: 1.094 }, /Give a stop as "stopLoss"/],
    ),
    ...['tp', 'tp1', 'target', 'take_profit_2', 'TPPrice'].map((name) => [
      { [name]: '1.2' },
      /Give a target as "takeProfit"/,
    ]),
    ...['qty', 'lots', 'volume', 'contracts', 'position_size', 'risk', 'positionsize', 'orderqty', 'riskpercent'].map(
      (name) => [{ [name]: 1 }, /Give a size as `quantity`/],
    ),
    [{ bracket: { sl: 1.09 } }, /Give a stop as/],
    ...['qty', 'percentage', 'closepercent'].map((name) => [
      { action: 'exit', [name]: 1 },
      /Give a size as `quantity`/,
    ]),
    [{ takeProfit: { limitPrice: 2, quantity: 1 } }, /`takeProfit` has an unknown field `quantity`/],
    [{ action: 'cancel', cancel_order_type: 'stop' }, /exactly as `cancelOrderType`/],
    [{ action: 'cancel', cancelOrderType: 'stops' }, /Did you mean `stop`/],
    [{ stopLoss: { stopPrice: 1, limitPrice: 1 } }, /`stopLoss` cannot .* have a limitPrice/],
    [{ stopLoss: 5 }, /`stopLoss` must be an object/],
    [{ takeProfit: { percent: 1, amount: 1 } }, /exactly one/],
    [{ stop_loss: { percent: 1 } }, /exactly as `stopLoss`/],
    [{ Sentiment: 'flat' }, /exactly as `sentiment`/],
    [{ optionType: 'call' }, /`optionType`/],
    [{ delay: 5 }, /`delay` is not supported/],
    [{ ticker: undefined, symbol: 'A', action: 'open' }, /looks like a fillgate message/],
  ])('with %j is refused', (fields, cause) => {
    expect(read(fields)).toEqual({ problem: expect.stringMatching(cause) });
  });

  it("is not PineConnector's", () => {
    expect(readText('7000000000001,buy,A').problem).toMatch(/looks like a pineconnector message/);
  });
});
