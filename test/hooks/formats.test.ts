/** Messages as TradingView and public scripts really send them, from the hook's URL to the broker's books. */
import { describe, expect, it } from 'vitest';
import { PATIENT } from '../promises/trading.js';
import { bodyOf, useStack } from '../support/index.js';
import { BUY, CLOSE, DONE, KINDS, hookedAccount, refused, traceOf } from './alerts.js';

const stack = await useStack({ env: PATIENT });

describe.concurrent("TradingView's default message", () => {
  const fill = (side, contracts, after) =>
    `order ${side} @ ${contracts} filled on EURUSD. New strategy position is ${after}`;

  it.each(['fillgate', 'pineconnector', 'traderspost'])('trades as a strategy on a %s hook', async (format) => {
    const { run, held } = await hookedAccount(stack, { hook: { format }, settings: { lotsPerContract: 0.1 } });
    for (const [message, positions] of [
      [fill('buy', 3, 3), ['buy 0.3']],
      [fill('sell', 1, 2), ['buy 0.2']],
      [fill('sell', 3, -1), ['sell 0.1']],
      [fill('buy', 1, 0), []],
    ]) {
      expect([await run(message), await held()]).toMatchObject([DONE, positions]);
    }
  });

  it('never reads contracts as lots, and keeps two strategies on one symbol apart', async () => {
    const { run, held } = await hookedAccount(stack);
    await run(`Trend (10, 3): ${fill('buy', 3, 3)}`);
    await run(`Mean reversion (20): ${fill('sell', 5, -5)}`);
    await run(`Trend (12, 3): ${fill('sell', 3, 0)}`);
    expect(await held()).toEqual(['sell 0.01']);
  });
});

describe.concurrent('the fillgate format', () => {
  it("answers another bridge's message with one to paste, which then trades", async () => {
    const { hook, run, held } = await hookedAccount(stack);
    const answer = await bodyOf(hook.fire({ action: 'buy', symbol: 'EURUSD', lots: 0.2 }));
    expect(answer).toMatchObject(refused('invalid', /For a strategy, paste {"action":"strategy"/));
    await run(/For an indicator, paste (\S+)/.exec(answer.message)[1]);
    expect(await held()).toEqual(['buy 0.2']);
  });

  it("records a signal's price, and trades at the market", async () => {
    const { hook, held } = await hookedAccount(stack);
    const opened = await hook.run({ ...BUY, price: 1.05 });
    expect([opened.price, await held()]).toEqual([1.05, ['buy 0.1']]);
    expect(traceOf(opened.deliveries[0])).toContain("The signal's price is 1.05.");
    expect([(await hook.run({ ...CLOSE, price: '1.2', sl: 'NaN' })).price, await held()]).toEqual([1.2, []]);
  });

  it('closes on a flip whose stop has no value, and says that it opened nothing', async () => {
    const { run, held } = await hookedAccount(stack);
    await run(BUY);
    const flip = await run({ ...BUY, action: 'reverse', side: 'sell', sl: { price: 'NaN' } });
    expect([flip, await held()]).toMatchObject([{ state: 'partial', reason: 'invalid' }, []]);
  });
});

describe.concurrent('PineConnector', () => {
  async function pine({ hook = {}, ...rest } = {}) {
    const settings = { format: 'pineconnector', units: { risk: 'lots', levels: 'pips' }, ...hook };
    const hooked = await hookedAccount(stack, { hook: settings, ...rest });
    await hooked.account.setPrice('XAUUSD', 2399.8, 2400);
    const line = (command) => `7000000000001,${command}`;
    return {
      ...hooked,
      run: (command) => hooked.run(line(command)),
      fire: (command) => bodyOf(hooked.hook.fire(line(command))),
    };
  }

  it.each(KINDS)('closes a commented trade without its comment, on a %s account', async (margin_mode) => {
    const { run, held } = await pine({ margin_mode });
    await run('buy,XAUUSD,vol_lots=0.04,comment=run#17');
    expect([await run('closelong,XAUUSD'), await held()]).toMatchObject([DONE, []]);
  });

  it("acts on all of the hook's trades on the symbol without a comment, and with one on its own", async () => {
    const { account, run, held } = await pine();
    for (const rest of [
      'EURUSD,risk=0.2,comment=a',
      'EURUSD,risk=0.4,comment=b',
      'EURUSD,risk=0.6',
      'XAUUSD,risk=0.01,comment=a',
    ])
      await run(`buy,${rest}`);
    await run('buylimit,EURUSD,risk=0.1,entry_pips=50,comment=c');
    await run('newsltplong,EURUSD,sl=30');
    expect((await account.positions()).map(({ sl }) => sl)).toEqual([1.097, 1.097, 1.097, 0]);
    await run('closelongpct,EURUSD,pct=25');
    expect(await held()).toEqual(['buy 0.3', 'buy 0.6', 'buy 0.01']);
    await run('closelong,EURUSD,comment=b');
    expect(await held()).toEqual(['buy 0.6', 'buy 0.01']);
    await run('buy,EURUSD,risk=0.2,comment=a');
    await run('closelongopenshort,EURUSD,risk=0.1');
    await run('cancellong,EURUSD');
    expect([await held(), await account.orders()]).toEqual([['buy 0.01', 'sell 0.1'], []]);
  });

  it('opens unless the spread is wider, and closes whatever it is', async () => {
    const { account, run, held } = await pine();
    await account.setPrice('EURUSD', 1.1, 1.1004);
    expect(await run('buy,EURUSD,vol_lots=0.05,spread=4')).toMatchObject(DONE);
    await account.setPrice('EURUSD', 1.1, 1.10041);
    expect(await run('buy,EURUSD,vol_lots=0.05,spread=4')).toMatchObject(refused('spread_too_wide', /4.1 pips/));
    expect([await run('closelong,EURUSD,risk=0.1,spread=3'), await held()]).toMatchObject([DONE, []]);
  });

  it('filters by the account, and sizes by margin or by the balance', async () => {
    const { run, held } = await pine({ hook: { units: { risk: 'lots_per_10000' } }, balance: 20_000 });
    expect(await run('buy,EURUSD,risk=0.1,accfilter=20000')).toMatchObject(refused('account_filter', /is 20000/));
    // At 1:100, a lot of EURUSD needs 1,100.10 of margin.
    await run('buy,EURUSD,vol_pct_bal_margin=5,accfilter=19999');
    await run('buy,EURUSD,risk=0.1');
    expect(await held()).toEqual(['buy 0.9', 'buy 0.2']);
  });

  it('asks about the unit of a stop that is a price on a hook set to pips, and the other way round', async () => {
    const { account, run } = await pine();
    expect(await run('buy,XAUUSD,risk=0.1,sl=2392.5')).toMatchObject(
      refused('invalid_stops', /pips.*Is it a price.*units/),
    );
    expect(await run('buy,XAUUSD,risk=0.1,sl_price=25')).toMatchObject(refused('invalid_stops', /another unit/));
    expect(await account.sends()).toBe(0);
    await run('buy,XAUUSD,risk=0.1,sl=75');
    expect(await run('newsltplong,XAUUSD,sl=2395')).toMatchObject(refused('invalid_stops', /Is it a price/));
    expect(await account.positions()).toMatchObject([{ sl: 2392.5 }]);
  });

  it('names the setting that lets a repeat through, and no event id', async () => {
    const { hook, fire } = await pine({ hook: { repeatWindowS: 20 } });
    await fire('buy,EURUSD,risk=0.1');
    const repeat = await fire('buy,EURUSD,risk=0.1');
    expect(repeat).toMatchObject(refused('duplicate', /repeatWindowS/));
    expect(repeat.message).not.toContain('event_id');
    await bodyOf(hook.patch('', { repeatWindowS: 0 }));
    expect(await fire('buy,EURUSD,risk=0.1')).toMatchObject({ state: 'accepted' });
  });

  it('halts entries but no exit on eaoff, and lets eaon undo that but not a pause', async () => {
    const { hook, run, fire, held } = await pine();
    const status = async () => (await bodyOf(hook.get())).status;
    await run('buy,EURUSD,risk=0.1');
    await hook.test('7000000000001,eaoff,eaoff');
    expect(await status()).toBe('active');
    await fire('eaoff,eaoff');
    expect([await status(), await run('buy,EURUSD,risk=0.2')]).toMatchObject(['halted', refused('halted')]);
    expect([await run('cl+os,EURUSD,risk=0.2'), await held()]).toMatchObject([
      { state: 'partial', reason: 'halted' },
      [],
    ]);
    await fire('eaon,eaon');
    expect(await run('sell,EURUSD,risk=0.3')).toMatchObject(DONE);
    expect([await run('closealleaoff,EURUSD'), await held(), await status()]).toMatchObject([DONE, [], 'halted']);
    await bodyOf(hook.post('/pause'));
    expect([await fire('eaon,eaon'), await status()]).toMatchObject([{ state: 'paused' }, 'paused']);
  });
});
