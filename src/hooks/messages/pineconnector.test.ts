import { describe, expect, it } from 'vitest';
import { readMessage, redactSecrets } from './read-message.js';

const LICENCE = '7000000000001';
const readText = (text: string, units = {}) => readMessage(text, { format: 'pineconnector', units });
const read = (rest: string, units = {}) => readText(`${LICENCE},${rest}`, units);

const level = (unit: string, value: number) => ({ unit, value });
const LOT = { kind: 'lots', value: 1 };
const open = (side: string, more = {}) => ({ action: 'open', side, size: LOT, ...more });
const closing = (...close: string[]) => ({ first: { close, cancel: [] } });

describe('a PineConnector message', () => {
  // prettier-ignore
  it.each([
    ...['buy', 'long', 'bull', 'BULLISH'].map((name) => [`${name},A,vol_lots=1`, open('buy')]),
    ...['sell', 'short', 'bear', 'bearish'].map((name) => [`${name},A,vol_lots=1`, open('sell')]),
    [' Buy , A ,\r\n Vol_Lots = 1.0 , secret="a,b",\r\n', open('buy')],
    ['buy,A,vol_dollar=50,sl_price=1.1,tp_pct=2', open('buy', { size: { kind: 'risk_amount', value: 50 }, sl: level('price', 1.1), tp: level('percent', 2) })],
    ...['bal', 'eq'].map((base) => [`buy,A,vol_pct_${base}_loss=1,sl_pips=9`, open('buy', { size: { kind: 'risk_percent', value: 1 }, sl: level('pips', 9) })]),
    ['buy,A,vol_lots=1,trailtrig=9,traildist=8,trailstep=1,betrigger=5,beoffset=0', open('buy', { trailing: { start: 9, distance: 8, step: 1 }, breakEven: { trigger: 5, offset: 0 } })],
    ['selllimit,A,vol_lots=1,entry_pips=12', open('sell', { entry: { type: 'limit', at: level('pips', 12) } })],
    ['cancellongbuystop,A,vol_lots=1,entry_pct=1', open('buy', { entry: { type: 'stop', at: level('percent', 1) }, first: { close: [], cancel: ['buy'] } })],
    ...['closelongopenshort', 'cl+os'].map((name) => [`${name},A,vol_lots=1`, open('sell', closing('buy'))]),
    ...['closeshortopenlong', 'CS+OL'].map((name) => [`${name},A,vol_lots=1`, open('buy', closing('sell'))]),
    ...['closeshortsell', 'closeshortopenshort'].map((name) => [`${name},A,vol_lots=1`, open('sell', closing('sell'))]),
    ...['closelongshortopenlong', 'cls+ol'].map((name) => [`${name},A,vol_lots=1`, open('buy', closing('buy', 'sell'))]),
    ['closelong,A', { action: 'close', side: 'buy' }],
    ['closeshort,A,risk=1,sl=NaN', { action: 'close', side: 'sell' }],
    ...['risk=0.1,spread=3', 'atrperiod=14,mine=1,note', 'risk=1,risk=2', 'risk=0,5', 'sl=1 tp=2'].map((rest) => [`closelong,A,${rest}`, { action: 'close', side: 'buy' }]),
    ['newsltplong,A,sl_pips=5,tp_pips=0,spread=3,price=1.1,note=2', { action: 'modify', side: 'buy', only: 'positions', fromMarket: true, sl: level('pips', 5) }],
    ['cl+os,A,vol_lots=NaN', { action: 'open', side: 'sell', ...closing('buy'), unreadable: expect.stringMatching(/`vol_lots=` is NaN/) }],
    ['buy,A,vol_lots=1,spread=4,accfilter=500,price=1.1', open('buy', { maxSpreadPips: 4, accountFilter: { above: 500 }, signalPrice: 1.1 })],
    ['buy,A,vol_lots=1,sl=0,tp_pips=0,traildist=0,trailtrig=0,betrigger=0,beoffset=1,spread=0', open('buy')],
    ['buy,A,vol_pct_bal_margin=2', open('buy', { size: { kind: 'margin_percent', value: 2 } })],
    ['closelongshort,A', { action: 'close' }],
    ['closelongvol,A,risk=1', { action: 'close', side: 'buy', portion: LOT }],
    ['closeshortpct,A,pct=25', { action: 'close', side: 'sell', portion: { kind: 'percent', value: 25 } }],
    ['cancelshort,A', { action: 'cancel', side: 'sell' }],
    ['newsltplong,A,sl_pips=5', { action: 'modify', side: 'buy', only: 'positions', fromMarket: true, sl: level('pips', 5) }],
    ['newsltpselllimit,A,tp_pips=5', { action: 'modify', side: 'sell', only: 'sell_limit', tp: level('pips', 5) }],
  ])('%j is read', (text, meant) => {
    const onlyOpens = meant.action === 'open' && !meant.first;
    expect(read(text)).toStrictEqual({ message: { symbol: 'A', ...meant, ...(!onlyOpens && { anyTag: true }) } });
  });

  it.each([
    ['eaoff,eaoff', { action: 'halt' }],
    ['eaon,eaon', { action: 'resume' }],
    ['closealleaoff,A,comment=x', { action: 'close_all', halts: true }],
  ])('%j is about the whole hook', (text, message) => expect(read(text)).toStrictEqual({ message }));

  it("takes the share of a partial close and the account filter's figure from the hook", () => {
    expect(read('closelongpct,A', { pct: 25 }).message.portion).toEqual({ kind: 'percent', value: 25 });
    expect(read('closelongpct,A,pct=50', { pct: 25 }).message.portion.value).toBe(50);
    const { accountFilter } = read('buy,A,vol_lots=1,accfilter=200', { accfilter: 'margin_level' }).message;
    expect(accountFilter).toEqual({ above: 200, figure: 'margin_level' });
  });

  it('closes all for pct=100, which asks for no less', () => {
    expect(read('closelong,A,pct=100')).toEqual(read('closelong,A'));
  });

  it.each(['closeall', 'closeall,EURUSD'])('%j is about every symbol', (text) => {
    expect(read(text)).toStrictEqual({ message: { action: 'close_all' } });
  });

  it('takes the units that it lacks from the hook, and keeps those that it has', () => {
    const units = { risk: 'risk_percent', levels: 'price', entry: 'pips' };
    expect(read('buylimit,A,risk=2,sl=1.1,tp_pips=30,price=10', units).message).toMatchObject({
      size: { kind: 'risk_percent', value: 2 },
      sl: level('price', 1.1),
      tp: level('pips', 30),
      entry: { at: level('pips', 10) },
    });
    expect(read('closelongvol,A,risk=1', units).message.portion).toEqual(LOT);
  });

  it('gives each comment a lane of its own', () => {
    const tagOf = (comment: string) => read(`closelong,A,comment=${comment}`).message.tag;
    expect(['ema', '"ema"', '“ema”', '""'].map(tagOf)).toEqual(['ema', 'ema', 'ema', undefined]);
    expect(read('buy,A,vol_lots=1,comment="Strategy 1"').message).toMatchObject({
      comment: 'Strategy 1',
      tag: tagOf('Strategy 1'),
    });
    // A different tag after an upgrade would strand open positions.
    expect(tagOf('Strategy 1')).toBe('Strateg-d6758cfa');
    const tags = ['Strategy 1', 'Strategy 2', 'Strategy_1', '"a,b"', '金', '銀', 'x'.repeat(20), 'x'.repeat(19)].map(
      tagOf,
    );
    expect(new Set(tags).size).toBe(tags.length);
    for (const tag of tags) expect(tag).toMatch(/^[\w-]{1,16}$/);
  });

  it.each([
    ['buy,A,risk=1', /`risk=` has no unit.*`units.risk`/],
    ['buy,A,vol_lots=1,tp=5', /`tp=` has no unit.*`units.levels`/],
    ['buystop,A,vol_lots=1,price=5', /`price=` has no unit.*`units.entry`/],
    ['buy,A,vol_lots=1,atrperiod=2', /`atrperiod=` is not supported\. \w/],
    ['buy,A,vol_dollar=5,sl_pips=0', /loss at the stop/],
    ['newsltplong,A,sl_pips=0', /`sl_pips=` is 0/],
    ['closelong,A,coment=ema', /Did you mean `comment`/],
    ['closelong,A,comment:ema', /no = sign/],
    ['closelong,A,risk=1 comment=ema', /comma is missing/],
    ['closelongvol,A,risk=0,5', /`risk=` has a comma/],
    ['closelongpct,A', /pct=50/],
    ['closelongpct,A,risk=50', /pct=50/],
    ['closelong,A,pct=50', /only for closelongpct/],
    ['closelongvol,A', /lots to close/],
    ['closelongvol,A,risk=1,vol_dollar=5', /Keep one/],
    ['closelongvol,A,vol_dollar=5', /lots to close/],
    ['closlong,A', /Did you mean `closelong`/],
    ['{{strategy.order.action}},A', /not filled in/],
    ['buy,A,vol_lot=1', /Did you mean `vol_lots`/],
    ['buy,vol_lots=1', /`symbol` is required/],
    ['buy,A', /needs a size/],
    ['buy,A,vol_dollar=5', /loss at the stop/],
    ['buy,A,vol_lots=1,5', /`vol_lots=` has a comma/],
    ['buy,A,vol_lots=1,sl_price=NaN', /`sl_price=` is NaN/],
    ['buy,A,vol_lots=1,vol_lots=1', /twice/],
    ['buy,A,vol_lots=1,sl_pips=1,sl_pct=1', /Keep one/],
    ['buy,A,vol_lots=1,entry_pips=5', /for a pending order/],
    ['buylimit,A,vol_lots=1', /needs its level/],
    ['buy,A,vol_lots=1,trailtrig=5', /`traildist=` is required/],
    ['buy,A,vol_lots=1,comment=x sl_pips=5', /comma is missing/],
    ['buy,A,vol_lots=1,comment="x,sl_pips=5', /not closed/],
    ['buy,A,vol_lots=1,comment="x,sl_pips=5,secret="y"', /not closed/],
    ['newsltplong,A,stoploss=50,tp_pips=100', /Unknown parameter `stoploss`/],
    ['newsltplong,A,tp_pips=100,atrperiod=14', /`atrperiod=` is not supported/],
    ['newsltplong,A', /needs a new level/],
    ['newsltpbuystop,A,sl_pips=1,entry_pips=5', /cannot move an order/],
    [`closelong,A\n${LICENCE},sell,A,vol_lots=1`, /more than one line/],
  ])('%j is refused', (text, cause) => {
    expect(read(text)).toEqual({ problem: expect.stringMatching(cause) });
  });

  it.each([
    ['buy,A,vol_lots=1', /licence id is missing/],
    [`${LICENCE};buy;A`, /with commas/],
    ['{"action":"close_all"}', /looks like a fillgate message/],
    ['{"action":"exit","ticker":"A"}', /looks like a traderspost message/],
  ])('is not what %j is', (text, cause) => expect(readText(text).problem).toMatch(cause));
});

describe('redactSecrets', () => {
  it.each([
    [`${LICENCE},buy,A,vol_lots=1,secret=hunter2,sl_pips=5`, '***,buy,A,vol_lots=1,secret=***,sl_pips=5'],
    [`\ufeff ${LICENCE} , closelong, A, SECRET = "hunter,2"\r\n`, '\ufeff *** , closelong, A, SECRET =***\r\n'],
    [`${LICENCE},closelong,A,comment="my secret=1"`, '***,closelong,A,comment="my secret=1"'],
  ])('masks %j and leaves its meaning', (text, masked) => {
    expect(redactSecrets(text, 'pineconnector')).toBe(masked);
    expect(readText(masked).message).toEqual(readText(text).message ?? 'a message');
  });

  it.each([
    `buy,${LICENCE},A,secret=hunter2`,
    `${LICENCE};buy;A;secret=hunter2`,
    `${LICENCE} buy A secret=hunter2`,
    `"${LICENCE},buy,A,secret=hunter2"`,
    `${LICENCE},closelong,A\n${LICENCE},buy,A,secret="hunter2`,
    `${LICENCE},buy,A,secret="x,hunter2"`,
  ])('masks the broken %j, whose refusal repeats neither', (text) => {
    expect(redactSecrets(text, 'pineconnector') + readText(text).problem).not.toMatch(/70000|hunter|undefined/);
  });

  it('masks a message sent to a hook of the wrong format, and touches no JSON', () => {
    expect(redactSecrets(`${LICENCE},buy,A,secret=x`, 'fillgate')).toBe('***,buy,A,secret=***');
    const json = '{"source_seq":\n17000000000,"comment":"secret=1"}';
    expect(redactSecrets(json, 'fillgate')).toBe(json);
  });
});
