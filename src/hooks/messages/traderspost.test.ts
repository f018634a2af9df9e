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
    [{ price: 1.1, time: '2020-01-01T00:00:00Z', interval: '5', extras: { a: [1] }, extendedHours: true, mine: 1 }, BUY],
    [{ test: true }, { ...BUY, test: true }],
    [{ action: 'Sell', sentiment: 'bearish', quantity: '4' }, { ...BUY, side: 'sell', size: LOTS }],
    [{ stopLoss: { type: 'stop', percent: 0.6 }, takeProfit: { amount: 2 } }, { ...BUY, sl: level('percent', 0.6), tp: level('distance', 2) }],
    [{ quantityType: 'risk_dollar_amount', quantity: 50, stopLoss: { stopPrice: 1 }, takeProfit: { limitPrice: 2 } }, { ...BUY, size: { kind: 'risk_amount', value: 50 }, sl: level('price', 1), tp: level('price', 2) }],
    [{ orderType: 'market', limitPrice: 1, timeInForce: 'day' }, BUY],
    [{ orderType: 'limit', limitPrice: 1, timeInForce: 'day' }, { ...BUY, entry: { type: 'limit', at: level('price', 1), expires: 'day' } }],
    [{ orderType: 'stop_limit', stopPrice: 2, limitPrice: 1 }, { ...BUY, entry: { type: 'stop_limit', at: level('price', 2), limit: 1 } }],
    [{ action: 'add', sentiment: 'short', quantity: 4 }, { action: 'open', side: 'sell', size: LOTS }],
    [{ action: 'add', sentiment: 'long', cancel: true }, { action: 'open', side: 'buy', first: { close: [], cancel: ['buy', 'sell'] } }],
    [{ action: 'add', quantity: 4 }, { action: 'open', size: LOTS }],
    [{ action: 'exit' }, CLOSE],
    [{ action: 'exit', cancel: false, quantity: 4 }, { action: 'close', portion: LOTS }],
    [{ action: 'exit', quantity: 50, quantityType: 'percent_of_position' }, { ...CLOSE, portion: { kind: 'percent', value: 50 } }],
    [{ sentiment: 'flat', quantity: 'NaN', orderType: 'limit', stopLoss: { stopPrice: null } }, CLOSE],
    [{ action: 'sell', sentiment: 'long', quantity: 4 }, { ...CLOSE, side: 'buy', portion: LOTS }],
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
    [{ action: 'exit', orderType: 'limit', limitPrice: 1 }, /`orderType` must be market/],
    [{ action: 'exit', timeInForce: 'cls' }, /`timeInForce`/],
    [{ action: 'exit', quantity: 1, quantityType: 'dollar_amount' }, /dollar_amount is not supported/],
    [{ quantity: 1, quantityType: 'percent_of_equity' }, /percent_of_equity is not supported/],
    [{ quantity: 1, quantityType: 'risk_dollar_amount' }, /needs a `stopLoss`/],
    [{ orderType: 'trailing_stop' }, /trailing_stop is not supported/],
    [{ orderType: 'limit', price: 1 }, /`limitPrice` is required/],
    [{ limitPrice: 1 }, /`limitPrice` needs `orderType`/],
    [{ timeInForce: 'fok' }, /`timeInForce` must be one of day, gtc/],
    [{ stopLoss: { type: 'trailing_stop', trailPercent: 1 } }, /trailing_stop is not supported/],
    [{ stopLoss: { stopPrice: 1, limitPrice: 1 } }, /`stopLoss.limitPrice` is not supported/],
    [{ stopLoss: 5 }, /`stopLoss` must be an object/],
    [{ takeProfit: { percent: 1, amount: 1 } }, /exactly one/],
    [{ stop_loss: { percent: 1 } }, /exactly as `stopLoss`/],
    [{ Sentiment: 'flat' }, /exactly as `sentiment`/],
    [{ cancel: false }, /`cancel` cannot be false/],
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
