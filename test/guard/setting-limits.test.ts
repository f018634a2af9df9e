/** Limits that cannot be what was meant, limits that would trade, and what money moved in or out does to a floor. */
import { describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { open } from '../promises/trading.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { limitedOn, moveTo, riskOf } from './limited.js';

const stack = await useStack();
const owner = await seedPerson(stack);
const asOwner = (account, verb: string, limits: object) => owner[verb](`/v1/accounts/${account.id}/limits`, limits);

describe.concurrent('new limits', () => {
  it.each([
    [{ allowed_symbols: ['EURUSDm', 'xauusd'] }, /allowed_symbols has xauusd.* It has XAUUSDm/],
    [{ flatten_before_weekend: '23:30' }, /before the market closes, on Friday at 2[12]:00 in UTC/],
    [{ flatten_before_weekend: '17:30', zone: 'America/New_York' }, /at 17:00 in America\/New_York/],
    [{ max_drawdown: { percent: 10, from_balance: 10 } }, /from_balance is 10, but the account's balance is 10000/],
    [{ max_drawdown: { percent: 10, from_balance: 100_000 } }, /from_balance is 100000/],
  ])('%j are refused with the cause', async (limits, cause) => {
    const account = await stack.paperAccount({ symbol_suffix: 'm' });
    const { status, body } = await asOwner(account, 'put', limits);
    expect([status, body.message, await bodyOf(account.get('/limits'))]).toEqual([
      422,
      expect.stringMatching(cause),
      {},
    ]);
  });

  it.each([{ daily_loss: { amount: 0.01 } }, { flatten_before_weekend: '00:00' }, { default_stop: { amount: 1 } }])(
    '%j need the trade scope',
    async (limits) => {
      const manager = (await stack.paperAccount()).as((await keyOf(owner, { scopes: ['read', 'manage'] })).key);
      expect((await manager.put('/limits', limits)).body).toMatchObject({ error: 'missing_scope' });
      await bodyOf(manager.put('/limits', { max_total_lots: 1 }));
    },
  );

  it.each(['daily_loss', 'max_drawdown'])('need a person if %s is reached as soon as it is set', async (rule) => {
    const account = await stack.paperAccount();
    await open(account, { ...BUY, volume: 1 });
    const tiny = { [rule]: { amount: 5 } };
    expect((await account.put('/limits', tiny)).body).toMatchObject({ error: 'person_required', rules: [rule] });
    expect(await account.positions()).toHaveLength(1);
    await bodyOf(asOwner(account, 'put', tiny));
    await eventually(async () => expect(await account.positions()).toEqual([]));
  });

  it("are changed one by one without undoing another's change", async () => {
    const account = await limitedOn(stack, { require_stop: true, max_open_positions: 3 });
    const changes = [{ max_total_lots: 2 }, { require_stop: null }, { daily_loss: { percent: 4 } }];
    await Promise.all(changes.map((change) => bodyOf(asOwner(account, 'patch', change))));
    expect(await bodyOf(account.get('/limits'))).toEqual({
      max_open_positions: 3,
      max_total_lots: 2,
      daily_loss: { percent: 4 },
    });
    expect((await account.patch('/limits', { max_total_lots: null })).body.error).toBe('person_required');
  });
});

describe.concurrent('a floor', () => {
  const gaugeOf = async (account, rule = 'max_drawdown') => (await riskOf(account)).gauges[rule];

  async function win(account, pips: number, volume: number) {
    const { position } = await account.manual({ action: 'open', ...BUY, volume });
    await moveTo(account, Number((1.1001 + pips / 10_000).toFixed(4)));
    await account.manual({ action: 'close', position });
  }

  it('stays when profit is withdrawn, and falls with capital', async () => {
    const account = await limitedOn(stack, { max_drawdown: { percent: 10 } }, { balance: 100_000 });
    await win(account, 80, 10);
    await account.transfer({ amount: -8000 });
    expect(await gaugeOf(account)).toEqual({
      limit: 10_000,
      used: 0,
      left: 10_000,
      floor: 90_000,
      breach_floor: 90_000,
    });
    await account.transfer({ amount: -20_000 });
    expect(await gaugeOf(account)).toEqual({
      limit: 10_000,
      used: 0,
      left: 10_000,
      floor: 70_000,
      breach_floor: 70_000,
    });
  });

  it.each(['bonus', 'credit', 'balance'])('rises with a %s of 1,000, which is neither gain nor loss', async (kind) => {
    const account = await limitedOn(stack, { daily_loss: { amount: 500 }, max_drawdown: { amount: 500 } });
    await gaugeOf(account);
    await account.transfer({ amount: 1000, kind });
    await win(account, 10, 0.1);
    await eventually(async () =>
      expect((await stack.sql('SELECT loss_book FROM accounts WHERE id = ?', [account.id]))[0].loss_book).toMatch(
        /"balance":1[01]010,"last/,
      ),
    );
    const gauge = { limit: 500, used: -10, left: 510, floor: 10_500, breach_floor: 10_500 };
    expect(await riskOf(account)).toMatchObject({
      gauges: { daily_loss: gauge, max_drawdown: gauge },
      kill_switch: { engaged: false },
    });
  });
});
