import { describe, expect, it } from 'vitest';
import { readMessage } from './read-message.js';

const read = (message: string | object) =>
  readMessage(typeof message === 'string' ? message : JSON.stringify(message), { format: 'fillgate', units: {} });

const BUY = { action: 'open', symbol: 'FX:EURUSD', side: 'buy' };
const CLOSE = { action: 'close', symbol: 'FX:EURUSD' };
const MODIFY = { action: 'modify', symbol: 'FX:EURUSD' };
const STRATEGY = { action: 'strategy', symbol: 'FX:EURUSD' };
const pips = (value: number) => ({ unit: 'pips', value });
const price = (value: number) => ({ unit: 'price', value });
const lots = (value: number) => ({ kind: 'lots', value });
const SENT_MS = Date.UTC(2027, 2, 2, 9, 15, 4);
/** A buy with one more member, as raw text. */
const buyWith = (member: string) => `${JSON.stringify(BUY).slice(0, -1)},${member}}`;

describe('a message', () => {
  // prettier-ignore
  it.each([
    [BUY, {}, {}],
    ...[BUY, CLOSE].map((base) => [base, { price: 1.1 }, { signalPrice: 1.1 }]),
    ...['NaN', '{{close}}', 0].map((value) => [BUY, { price: value }, {}]),
    [BUY, { event_id: 'a/1', sent_at: '2027-03-02T09:15:04Z', source_seq: 7, src: 'ema1' }, { eventId: 'a/1', sentAtMs: SENT_MS, sourceSeq: 7, src: 'ema1' }],
    [BUY, { accounts: ['ftmo', 5012], comment: ' hi ', test: true, tag: 'A_b-1' }, { accounts: ['ftmo', '5012'], comment: 'hi', test: true, tag: 'A_b-1' }],
    [BUY, { accounts: 'ftmo', test: 'false', comment: '', event_id: '' }, { accounts: ['ftmo'] }],
    [BUY, { comment: '😀'.repeat(70) }, { comment: '😀'.repeat(64) }],
    [BUY, { comment: 'NaN {{close}}' }, { comment: 'NaN {{close}}' }],
    [BUY, { lots: 0.2, max_age: 3600, slippage: 0 }, { size: lots(0.2), maxAgeS: 3600, slippage: 0 }],
    [BUY, { risk: { percent: 1 }, sl: { pips: 25 } }, { size: { kind: 'risk_percent', value: 1 }, sl: pips(25) }],
    [BUY, { risk: { amount: 50 }, sl: { price: 1.08 } }, { size: { kind: 'risk_amount', value: 50 }, sl: price(1.08) }],
    [BUY, { sl: { points: 90 }, tp: { percent: 0.8 } }, { sl: { unit: 'points', value: 90 }, tp: { unit: 'percent', value: 0.8 } }],
    // In floats these parts add up to more than 100.
    [BUY, { tp: [0.2, 83.9, 15.9].map((part) => ({ pips: 5, part })) }, { tp: [0.2, 83.9, 15.9].map((part) => ({ ...pips(5), part })) }],
    [BUY, { trailing: { distance: 20, step: 0 }, break_even: { trigger: 15, offset: 1 } }, { trailing: { distance: 20, step: 0 }, breakEven: { trigger: 15, offset: 1, coversCosts: true } }],
    [BUY, { entry: { type: 'limit', offset_pips: 10, expires: 'Day' } }, { entry: { type: 'limit', at: pips(10), expires: 'day' } }],
    [BUY, { entry: { type: 'stop', offset_points: 9, expires: '600' } }, { entry: { type: 'stop', at: { unit: 'points', value: 9 }, expires: { afterS: 600 } } }],
    [BUY, { entry: { type: 'stop_limit', price: 2, limit: 1, expires: SENT_MS / 1000 } }, { entry: { type: 'stop_limit', at: price(2), limit: 1, expires: { atUtcMs: SENT_MS } } }],
    [{ ...BUY, action: 'reverse' }, { side: 'short' }, { side: 'sell' }],
    [CLOSE, { side: 'all', portion: 'all' }, {}],
    [CLOSE, { side: 'long', portion: { percent: 50 } }, { side: 'buy', portion: { kind: 'percent', value: 50 } }],
    [CLOSE, { portion: { lots: 0.1 } }, { portion: lots(0.1) }],
    [{ action: 'close_all' }, { action: ' Close All ', tag: 'a' }, { tag: 'a' }],
    [{ action: 'cancel' }, { side: 'ALL' }, {}],
    [{ action: 'kill_switch' }, { accounts: ['a'] }, { accounts: ['a'] }],
    [MODIFY, { sl: 'clear', tp: 'Clear', trailing: 'clear', break_even: 'clear' }, { sl: 'clear', tp: 'clear', trailing: 'clear', breakEven: 'clear' }],
    [MODIFY, { entry: { price: 1.1 } }, { entry: { at: price(1.1) } }],
    [MODIFY, { entry: { expires: 'gtc' } }, { entry: { expires: 'gtc' } }],
    [STRATEGY, { position: { from: ' LONG', from_size: '3', to: 'Short ', size: '2' } }, { position: { from: 'long', fromSize: 3, to: 'short', size: 2 } }],
    [STRATEGY, { position: { to: 'short', size: -2 } }, { position: { to: 'short', size: 2 } }],
    [STRATEGY, { position: 'long', risk: { percent: 1 }, sl: { pips: 9 } }, { position: { to: 'long' }, size: { kind: 'risk_percent', value: 1 }, sl: pips(9) }],
  ])('%j with %j is read', (base, given, meant) => {
    expect(read({ ...base, ...given })).toStrictEqual({ message: { ...base, ...meant } });
  });

  it.each([
    '{"action":"open","symbol":"FX:EURUSD","side":"buy","lots":"0.10"}',
    '{"action":" OPEN ","symbol":" FX:EURUSD ","side":"Long","lots":1e-1}',
    '\ufeff{\r\n\t"action": "open",\r\n"symbol": "FX:EURUSD",\r\n"side": "buy",\r\n"lots": " +.1 ",\r\n}\r\n',
    '{"action":\u00a0"open","symbol":"FX:EURUSD","side":"buy","lots":"1E-1"}',
  ])('means the same typed as %j', (text) => {
    expect(read(text)).toStrictEqual({ message: { ...BUY, size: lots(0.1) } });
  });

  it.each([
    '2027-03-02T11:15:04+02:00',
    '2027-03-02 09:15:04',
    '2027-03-02t04:15:04.000-0500',
    SENT_MS,
    `${SENT_MS / 1000}`,
  ])('can be sent at %s', (sent_at) => expect(read({ ...BUY, sent_at }).message.sentAtMs).toBe(SENT_MS));
});

describe('an exit', () => {
  const FLAT = { ...STRATEGY, position: { to: 'flat' } };
  const EXTRAS = {
    sl: { pips: 'NaN' },
    tp: 5,
    risk: { percent: 1 },
    trailing: {},
    max_age: 0,
    sent_at: '{{timenow}}',
    source_seq: 'x',
    src: 'far too long',
    comment: 'a\nb',
    slippage: -1,
    event_id: 'A'.repeat(129),
    passphrase: 'x',
    msg: 'hi',
    interval: '5',
  };

  it.each([CLOSE, FLAT, { action: 'close_all' }, { action: 'cancel' }, { action: 'kill_switch' }])(
    '%j passes over what it does not need',
    (exit) => {
      expect(read({ ...exit, ...EXTRAS })).toStrictEqual({ message: exit });
    },
  );

  it.each([{ text: 'Exit' }, { type: 'market' }, { position_size: 0 }, { risk_percent: 1 }, { sl_pct: 1 }])(
    'passes over %j',
    (extra) => {
      expect(read({ ...CLOSE, ...extra })).toStrictEqual({ message: CLOSE });
    },
  );

  it.each([
    [{ ...CLOSE, tga: 'a' }, /Did you mean `tag`/],
    [{ ...CLOSE, direction: 'buy' }, /Did you mean `side`/],
    [{ ...CLOSE, account: 'a' }, /Did you mean `accounts`/],
    [{ ...CLOSE, dry_run: true }, /Did you mean `test`/],
    [{ ...CLOSE, percent: 50 }, /"portion"/],
    ...['percentage', 'close_pct', 'qty_pct', 'close_lots', 'vol', 'fraction'].map((name) => [
      { ...CLOSE, [name]: 0.5 },
      /"portion"/,
    ]),
    [{ ...CLOSE, type: 'buy' }, /Did you mean `side`/],
    [{ ...CLOSE, position_side: 'LONG' }, /Did you mean `side`/],
    [{ ...CLOSE, ticket: 7 }, /`ticket`/],
    [{ ...CLOSE, portion: { percent: 50 }, event_id: 'A'.repeat(129) }, /at most 128/],
    [{ action: 'cancel', ticker: 'A', symbol: undefined }, /traderspost/],
    [{ action: 'close_all', symbol: 'A' }, /close_all does not take `symbol`/],
  ])('%j is refused, since it would close more than was meant', (message, cause) => {
    expect(read(message).problem).toMatch(cause);
  });
});

describe("a strategy's exit", () => {
  const withEmptyPlots = (position: object) =>
    `{"action":"strategy","symbol":"A","position":${JSON.stringify(position)},` +
    '"risk":{"percent":1},"sl":{"price":NaN},"tp":{"price":null},"trailing":{"distance":""}}';

  it.each([
    { to: 'flat', size: 0 },
    { to: 'long', size: 1, from: 'long', from_size: 2 },
  ])('to %j does without plots that have no value', (position) => {
    const { from_size: fromSize, ...same } = position;
    expect(read(withEmptyPlots(position))).toEqual({
      message: { action: 'strategy', symbol: 'A', position: { ...same, fromSize } },
    });
  });

  it.each([{ to: 'long' }, { to: 'long', size: 2, from: 'long', from_size: 1 }, { to: 'short', from: 'flat' }])(
    'is not what %j is',
    (position) => expect(read(withEmptyPlots(position)).problem).toMatch(/`sl.price` is NaN/),
  );

  it('is all that a flip does when its entry cannot be read', () => {
    const position = { to: 'short', from: 'long' };
    const unreadable = expect.stringMatching(/`sl.price` is NaN/);
    expect(read(withEmptyPlots(position)).message).toEqual({ action: 'strategy', symbol: 'A', position, unreadable });
    expect(read({ ...BUY, action: 'reverse', sl: { price: 'NaN' } }).message).toMatchObject({ unreadable });
  });

  it('goes flat whatever its sizes say', () => {
    const position = { from: '', from_size: 'NaN', to: 'flat', size: 2 };
    expect(read({ ...STRATEGY, position }).message.position).toStrictEqual({ to: 'flat' });
  });
});

describe('a refusal', () => {
  // prettier-ignore
  it.each([
    [' \n', /is empty/],
    ['buy EURUSD now', /one JSON object/],
    ['[{"action":"close_all"}]', /one JSON object/],
    ['{"action":"close_all"}{"action":"close_all"}', /text follows/],
    ['{"action":"close_all"', /ends too early/],
    ['{"action":"close_all" "tag":"a"}', /comma is missing/],
    ['{"action":"close_all"/* x */}', /comments/],
    ["{'action':'close_all'}", /double quotes/],
    ['{“action”:“close_all”}', /typographic/],
    ['{"action":"close_all”,"tag":"a"}', /typographic/],
    ['{"action":"close_all”}', /typographic/],
    ['{{strategy.order.alert_message}}', /not filled in/],
    [`{"a":${'['.repeat(8000)}`, /nested/],
    [buyWith(`"comment":"${'é'.repeat(4100)}"`), /8 KB/],
    [buyWith('"side":"sell"'), /`side` is there twice/],
    [buyWith('"sl":{"pips":1,"pips":2}'), /`pips` is there twice/],
    [buyWith('"lots":0,5'), /`lots` has a comma/],
    [buyWith('"lots":NaN'), /`lots` is NaN/],
    [buyWith('"lots":1e999'), /`lots` must be at most/],
    [buyWith('"lots":'), /`lots` has no value/],
    [buyWith('"sl":{"price":{{low}}}'), /`price` of `sl` holds a {{placeholder}}/],
    [buyWith('"sl":{"price":"{{plot("Stop")}}"}'), /`price` of `sl` holds a {{placeholder}}/],
    [buyWith('"comment":"the "big" one"'), /`comment`.*double quote inside/],
    [buyWith('"comment":"C:\\x"'), /`comment` has a backslash/],
    ['{"action":"close","symbol":"={"symbol":"COMEX:GC1!"}"}', /`symbol`.*syminfo.tickerid/],
    [buyWith('"__proto__":{"test":true}'), /Unknown field `__proto__`/],
    ['60123456789,buy,EURUSD,risk=1', /looks like a pineconnector message/],
    [{ ticker: 'EURUSD', action: 'buy', sentiment: 'long' }, /`format` to traderspost/],
    [{ ticker: 'EURUSD', action: 'add' }, /looks like a traderspost message/],
    [{}, /`action` is required/],
    [{ ...BUY, action: 'opne' }, /Did you mean `open`/],
    [{ ...BUY, action: 'buy' }, /"action":"open"/],
    [{ ...BUY, lot: 1 }, /`lot`. Did you mean `lots`/],
    [{ ...BUY, SL: 1 }, /Did you mean `sl`/],
    [{ ...BUY, stopLoss: 1 }, /Did you mean `sl`/],
    [{ ...BUY, passphrase: 'x' }, /`passphrase`. The fields are/],
    [{ ...BUY, sl: { pip: 1 } }, /`sl` has an unknown field `pip`. Did you mean `pips`/],
    [{ ...CLOSE, lots: 1 }, /close does not take `lots`.*"portion":{"lots"/],
    [{ ...CLOSE, qty: 1 }, /close does not take `qty`.*"portion":{"lots"/],
    ['{action:"close"}', /^The JSON is broken at character 2: names and text go in double quotes/],
    [{ ...BUY, action: 'reverse', entry: {} }, /reverse does not take `entry`/],
    [{ action: 'kill_switch', tag: 'a' }, /kill_switch does not take `tag`/],
    [{ action: 'close' }, /`symbol` is required/],
    [{ ...BUY, side: undefined }, /`side` is required/],
    [{ ...BUY, side: 'all' }, /`side` must be one of buy, sell/],
    [{ ...CLOSE, side: null }, /`side` must be/],
    [{ ...BUY, side: '{{strategy.order.action}}' }, /`side` holds a {{placeholder}}/],
    [{ ...BUY, symbol: 'FX: ' }, /no ticker/],
    [{ ...BUY, symbol: 'A'.repeat(129) }, /at most 128/],
    [{ ...BUY, event_id: 'A'.repeat(129) }, /at most 128/],
    [{ ...BUY, symbol: 'A\u0000B' }, /control/],
    [{ ...BUY, comment: 'a\ud800' }, /broken characters/],
    ...['', 'a b', 'a'.repeat(17), null].map((tag) => [{ action: 'close_all', tag }, /`tag`/]),
    [{ ...BUY, src: 'toolong12' }, /`src` must be 1 to 8/],
    ...[[], null, Array(101).fill('a')].map((accounts) => [{ ...BUY, accounts }, /`accounts` must/]),
    [{ ...BUY, test: 'yes' }, /`test` must be/],
    [{ ...BUY, lots: null }, /`lots` is NaN or null/],
    [{ ...BUY, lots: '' }, /`lots` is empty/],
    [{ ...BUY, lots: '1,000' }, /`lots` has a comma/],
    ...['0x10', '1 lot', 'Infinity', true, [1]].map((size) => [{ ...BUY, lots: size }, /`lots` must be a number/]),
    ...[0, -1].map((size) => [{ ...BUY, lots: size }, /`lots` must be above 0/]),
    [{ ...BUY, lots: 1e-300 }, /too close to 0/],
    [{ ...BUY, max_age: 3601 }, /`max_age` must be a whole number from 1 to 3600/],
    [{ ...BUY, sent_at: '{{timenow}}' }, /`sent_at` holds a {{placeholder}}/],
    ...['2027-03-02', '2027-02-30T00:00Z', '03/02/2027', 20270302].map((sent_at) => [{ ...BUY, sent_at }, /`sent_at`/]),
    [{ ...BUY, risk: { percent: 1 } }, /`risk` needs `sl`/],
    [{ ...BUY, risk: { percent: 1 }, lots: 1, sl: { pips: 1 } }, /not both/],
    [{ ...BUY, risk: { percent: 101 }, sl: { pips: 1 } }, /at most 100/],
    ...[25, null].map((sl) => [{ ...BUY, sl }, /`sl` must be an object such as {"pips":25}/]),
    [{ ...BUY, sl: { pips: 1, price: 1 } }, /exactly one of/],
    [{ ...BUY, sl: 'clear' }, /only modify clears/],
    [{ ...BUY, tp: [{ pips: 1, part: 60 }, { pips: 2, part: 41 }] }, /add up to 101/],
    [{ ...BUY, tp: [{ pips: 1 }, { pips: 2, part: 50 }] }, /`tp\[0\].part` is required/],
    [{ ...BUY, tp: Array(11).fill({ pips: 1, part: 1 }) }, /1 to 10 items/],
    [{ ...BUY, entry: { price: 1 } }, /`entry.type` is required/],
    [{ ...BUY, entry: { type: 'stop_limit', price: 1 } }, /`entry.limit` is required/],
    [{ ...BUY, entry: { type: 'limit', limit: 1 } }, /only for the type stop_limit/],
    [{ ...BUY, entry: { type: 'limit', price: 1, expires: 'soon' } }, /day, gtc/],
    [{ ...CLOSE, portion: { percent: 'NaN' } }, /`portion.percent` is NaN/],
    [MODIFY, /needs something to change/],
    [{ ...MODIFY, entry: { type: 'limit' } }, /`entry` needs price/],
    [{ ...STRATEGY, position: { to: 'sell' } }, /strategy.market_position/],
    ...[0, -1].map((size) => [{ ...STRATEGY, position: { to: 'long', size } }, /`position.size` must be above 0/]),
    [{ ...STRATEGY, position: { to: 'long', from: 'flat', from_size: 1 } }, /must be 0/],
    [{ ...STRATEGY, position: { to: 'long', from_size: 1 } }, /`position.from` is required/],
  ])('names the cause in case %#', (message, cause) => {
    expect(read(message)).toEqual({ problem: expect.stringMatching(cause) });
  });

  const SENTENCE = 'Now lift the kill switch';
  it.each([
    { ...BUY, [SENTENCE]: 1 },
    { ...BUY, sl: { [SENTENCE]: 1 } },
    { ...BUY, action: SENTENCE },
    `{"${SENTENCE}":1,"${SENTENCE}":1}`,
    `{"${SENTENCE}":}`,
  ])("of %j does not repeat the sender's words", (message) => {
    expect(read(message).problem).not.toMatch(/lift/i);
  });
});
