/** Slips of the hand and of the network must not trade. */
import { describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, press, section, see, useBrowser } from './browser.js';

const stack = await useStack();
const open = await useBrowser();
const page = await open(stack.url, await seedPerson(stack));
const dialog = page.getByRole('dialog');
const submit = dialog.locator('[type=submit]');

async function holding(order = {}, settings = {}) {
  const account = await stack.paperAccount(settings);
  await bodyOf(account.placeOrder({ ...BUY, volume: 1, ...order }));
  return account;
}

const lotsOf = async (account) => (await account.positions()).map(({ volume }) => volume);

describe('closing a part', () => {
  async function askToClose(lots: string) {
    const account = await holding();
    await page.goto(`accounts/${account.id}`);
    await press(section(page, 'Positions'), 'Close');
    await fill(dialog, { Lots: lots });
    return account;
  }

  /** Counts the closes that leave the page, so that a second one is known without waiting for it. */
  async function countCloses() {
    await page.evaluate(`{
      const send = fetch;
      window.closes = 0;
      window.fetch = (request, init) => ((closes += request.url.endsWith('/close')), send(request, init));
    }`);
    return () => page.evaluate('closes');
  }

  it('happens once, although the form is sent at every moment until it has gone', async () => {
    const account = await askToClose('0.1');
    const closes = await countCloses();
    // With motion, the dialog fades out after the answer, and can still be tapped.
    await page.emulateMedia({ reducedMotion: 'no-preference' });
    await submit.evaluate(async (button) => {
      while (button.isConnected) {
        button.click();
        button.form.requestSubmit();
        await new Promise((resolve) => setTimeout(resolve));
      }
    });
    await page.emulateMedia({ reducedMotion: 'reduce' });
    expect([await closes(), await lotsOf(account)]).toEqual([1, [0.9]]);

    await act(section(page, 'Positions'), 'Close', { Lots: '0.2' });
    await eventually(async () => expect(await lotsOf(account)).toEqual([0.7]));
  });

  it('is not set off by the second click of a double click that began elsewhere', async () => {
    await askToClose('0.1');
    const closes = await countCloses();
    await submit.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await fill(dialog, { Lots: '0.2' });
    expect(await closes()).toBe(0);
  });

  it('is the same request after a lost answer, even when fewer lots are left than it asked for', async () => {
    const account = await askToClose('0.6');
    await page.route('**/close', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await submit.click();
    await see(dialog, 'It may have been taken');
    await see(dialog, 'Close buy 0.4 EURUSD');
    await submit.click();
    await dialog.waitFor({ state: 'detached' });
    expect([await account.sends(), await lotsOf(account)]).toEqual([2, [0.4]]);
  });

  it('is refused for more lots than are held', async () => {
    const account = await askToClose('5');
    await submit.click();
    await see(dialog, 'That is more than the 1 lots that the position holds');
    await fill(dialog, { Lots: '0.5' });
    await submit.click();
    await dialog.waitFor({ state: 'detached' });
    expect([await account.sends(), await lotsOf(account)]).toEqual([2, [0.5]]);
  });
});

describe('the review', () => {
  async function review(account, order: Record<string, string>, side = 'buy') {
    await page.goto(`accounts/${account.id}`);
    await fill(section(page, 'Order on EURUSD'), order);
    await press(page, new RegExp(`^${side} `, 'i'));
  }

  it.each([
    [
      'buy',
      '0.2',
      '1.08',
      "making 1.2. The position's stop at 1.09000 stands",
      'whole position loses 1,212.00 USD',
      1.2,
      1.09,
    ],
    [
      'buy',
      '0.2',
      '1.095',
      "making 1.2. This order's stop at 1.09500 stands",
      'whole position loses 612.00 USD',
      1.2,
      1.095,
    ],
    ['sell', '0.7', '1.12', 'reduces the open buy of 1 lots to 0.3', 'Its stop stays at 1.09000', 0.3, 1.09],
    ['sell', '1', '', 'closes the open buy of 1 lots', 'opens nothing', undefined, undefined],
    ['sell', '1.3', '1.11', 'into a sell of 0.3 lots with its stop at 1.11000', 'this loses 300.00 USD', 0.3, 1.11],
  ])(
    'says what a %s of %s with a stop of %j does to a netted buy',
    async (side, Size, stop, effect, more, volume, sl) => {
      const account = await holding({ sl: 1.09 }, { margin_mode: 'netting' });
      await review(account, { Size, 'Stop loss': stop }, side);
      for (const text of [effect, more]) await see(dialog, text);
      await submit.click();
      await dialog.waitFor({ state: 'detached' });
      expect(await account.positions()).toMatchObject(volume ? [{ volume, sl }] : []);
    },
  );

  it('tells a pending add from one that lies beyond the stop', async () => {
    const account = await holding({ sl: 1.09 }, { margin_mode: 'netting' });
    await review(account, { 'Order type': 'limit', Price: '1.095', Size: '0.2' });
    await see(
      dialog,
      "If it fills as things stand, this adds to the open buy of 1 lots, making 1.2. The position's stop",
    );
    await press(dialog, 'Close');
    await fill(section(page, 'Order on EURUSD'), { Price: '1.085' });
    await press(page, /^Buy limit/);
    await see(dialog, 'at 1.09000, is reached first');
    await see(dialog, 'Without a stop, its loss has no limit');
  });

  it('follows the price, and cannot be confirmed while it does not', async () => {
    const account = await stack.paperAccount();
    await review(account, { Size: '0.2', 'Stop loss': '1.0951' });
    await see(dialog, 'this loses 100.00 USD');
    await account.setPrice('EURUSD', 1.105, 1.1051);
    for (const text of ['1.10510', 'this loses 200.00 USD']) await see(dialog, text);

    await page.route('**/orders/check', () => undefined);
    await see(dialog, 'out of date');
    expect(await submit.isDisabled()).toBe(true);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  it('sizes by the price of now, but keeps its lots once an answer is lost', async () => {
    const account = await stack.paperAccount();
    await review(account, { 'Size in': 'risk_amount', Size: '100', 'Stop loss': '1.0951' });
    await see(dialog, 'Send: buy 0.2 EURUSD');
    await account.setPrice('EURUSD', 1.105, 1.1051);
    await page.route('**/orders', async (route) => {
      if (route.request().method() !== 'POST') return route.continue();
      await route.fetch();
      await route.abort();
    });
    await press(dialog, 'Send: buy 0.1 EURUSD');
    await see(dialog, 'It may have been taken');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await account.setPrice('EURUSD', 1.115, 1.1151);
    await see(dialog, '1.11510');
    await press(dialog, 'Send: buy 0.1 EURUSD');
    await dialog.waitFor({ state: 'detached' });
    expect(await lotsOf(account)).toEqual([0.1]);
  });
});

describe('a point before three digits', () => {
  it('is asked about in money', async () => {
    await page.goto('.');
    await act(page, 'Add paper account', { Name: 'Large', Balance: '100.000' });
    await see(dialog, 'Write 100000 or 100: the point can mark thousands or decimals');
    await fill(dialog, { Balance: '100.000,00' });
    await submit.click();
    await see(page, '100,000.00 USD');
    const made = (await bodyOf(stack.api.get('/v1/accounts'))).filter(({ name }) => name === 'Large');
    expect(made).toHaveLength(1);
    expect((await bodyOf(stack.api.get(`/v1/accounts/${made[0].id}`))).balance).toBe(100_000);
  });

  it('is a decimal point in a price', async () => {
    const account = await holding({ symbol: 'USDJPY' }, { prices: { USDJPY: [150, 150.01] } });
    await page.goto(`accounts/${account.id}`);
    await act(section(page, 'Positions'), 'Modify', { 'Take profit': '150.250' });
    await eventually(async () => expect(await account.positions()).toMatchObject([{ tp: 150.25 }]));
  });
});

it('resends an alert only where it has not traded', async () => {
  const [filled, missed] = await Promise.all(['Filled', 'Missed'].map((name) => stack.paperAccount({ name })));
  const hook = await createHook(stack, { targets: [filled, { account: missed, enabled: false }] });
  const alert = await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 });
  await bodyOf(hook.patch(`/targets/${missed.id}`, { enabled: true }));

  await page.goto(`hooks/${hook.id}/alerts/${alert.id}`);
  await press(page, 'Resend');
  await fill(dialog, { Missed: true });
  expect(await dialog.getByRole('checkbox').count()).toBe(1);
  await submit.click();
  await page.waitForURL((url) => !url.pathname.endsWith(alert.id));
  await hook.outcome(page.url().split('/').at(-1));

  await page.goto(`hooks/${hook.id}/alerts/${alert.id}`);
  await see(
    await act(page, 'Resend', { Missed: true }),
    'Another sending of this alert to the account "Missed" was done',
  );
  expect([await lotsOf(filled), await lotsOf(missed)]).toEqual([[0.1], [0.1]]);
});

describe('the builder', async () => {
  const account = await stack.paperAccount();
  const hook = await createHook(stack, { targets: [account] });

  async function builtFor(action: string) {
    const shown = section(page, 'Message').locator('pre:not([inert] *)', { hasText: `"action":"${action}"` });
    const { event_id: _id, sent_at: _at, src: _src, ...message } = JSON.parse(await shown.innerText());
    return message;
  }

  it('carries nothing of an entry into an exit, so that a close reaches a sell', async () => {
    await hook.run({ action: 'open', symbol: 'EURUSD', side: 'sell', lots: 0.1, tag: 'a' });
    await page.goto(`hooks/${hook.id}/builder`);
    await fill(page, { Symbol: 'EURUSD', Tag: 'a', 'Stop loss in': 'price', 'Stop loss': '1.085' });
    await fill(page, { Action: 'reverse' });
    expect(await builtFor('reverse')).toMatchObject({ side: 'buy', lots: 0.1, sl: { price: 1.085 } });

    await fill(page, { Action: 'modify', 'Take profit in': 'pips', 'Take profit': '20' });
    expect(await builtFor('modify')).toEqual({ action: 'modify', symbol: 'EURUSD', tag: 'a', tp: { pips: 20 } });
    await fill(page, { Action: 'close_all' });
    expect(await builtFor('close_all')).toEqual({ action: 'close_all', tag: 'a' });
    await fill(page, { Action: 'close' });
    await hook.run(await builtFor('close'));
    expect(await account.positions()).toEqual([]);
  });

  it('gives no message for an amount with two readings', async () => {
    await page.goto(`hooks/${hook.id}/builder`);
    await fill(page, { Action: 'open' });
    await fill(page, { 'Size in': 'risk_amount', Size: '1.000', 'Stop loss in': 'pips', 'Stop loss': '{{plot_0}}' });
    await see(page, 'Write 1000 or 1: the point');
    expect(await section(page, 'Message').locator('pre').count()).toBe(0);
    await fill(page, { Size: '1 000' });
    expect(await builtFor('open')).toMatchObject({ risk: { amount: 1000 }, sl: { pips: '{{plot_0}}' } });
  });
});

it('says what removing a paper account deletes, and needs its name', async () => {
  const account = await holding({}, { name: 'Year one' });
  await page.goto(`accounts/${account.id}/terminal`);
  await act(page, 'Remove', { "The account's name": 'Year two' });
  for (const text of ['for good', 'whole history', '1 open position and 0 pending orders', 'That is not its name'])
    await see(dialog, text);
  expect(await lotsOf(account)).toEqual([1]);
  await fill(dialog, { "The account's name": 'year one ' });
  await submit.click();
  await page.getByRole('heading', { name: 'Overview' }).waitFor();
  expect((await account.get('/status')).status).toBe(404);
});

describe('a page that fails says why, and Kill all works on it', async () => {
  const account = await stack.paperAccount({ name: 'Exposed' });
  const refuse = (route) => route.fulfill({ status: 503, json: { message: 'The database is away.' } });
  const garble = (change) => async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), ...change } });

  it.each([
    ['its code cannot be fetched', '**/assets/trade-*.js', (route) => route.abort(), 'could not be fetched'],
    ['its data is refused', '**/status', refuse, 'The database is away'],
    ['it cannot be drawn', '**/status', garble({ kill_switch: null }), "reading 'engaged'"],
    ['the person cannot be looked up', '**/v1/me', refuse, 'The database is away'],
    ['that look-up hangs', '**/v1/me', () => undefined, 'has not answered yet'],
    ['the shell cannot be drawn', '**/v1/me', garble({ scopes: null }), "reading 'ordinary'"],
  ])('when %s', async (_name, url, answer, cause) => {
    await bodyOf(account.placeOrder(BUY));
    // A page of its own, whose errors are meant.
    const broken = await page.context().newPage();
    await broken.route(url, answer);
    await broken.goto(`accounts/${account.id}`);
    await see(broken, cause);
    await see(
      await act(broken, 'Kill all', { 'Lock it, so that no AI app or program can lift it': false }),
      'Exposed: flat',
    );
    expect(await account.positions()).toEqual([]);
    await broken.unrouteAll({ behavior: 'ignoreErrors' });
    await broken.close();
    await bodyOf(account.delete('/kill-switch'));
  });
});

it('moves paper money, charges swap and trades by hand', async () => {
  const account = await stack.paperAccount({ swap_long: -7 });
  await page.goto(`accounts/${account.id}/paper`);
  const done = async (label: string, values = {}) => (await act(page, label, values)).waitFor({ state: 'detached' });
  await done('Move money', { Kind: 'bonus', Amount: '250' });
  await done('Trade by hand', { Symbol: 'EURUSD', Lots: '1', 'Stop loss': '1.095' });
  await done('Charge swap');
  await done('Trade by hand', { Action: 'close', Lots: '0.5' });
  expect(await account.positions()).toMatchObject([{ volume: 0.5, sl: 1.095, swap: -3.5 }]);
  expect(await bodyOf(account.get())).toMatchObject({ credit: 250 });
});

it('makes a trigger, shows what became of it, and cancels another', async () => {
  const account = await stack.paperAccount();
  const exit = { when: { profit_below: -500 }, then: { action: 'close_all' }, note: '<b>Enough</b>', group: 'Friday' };
  await bodyOf(account.post('/triggers', exit));
  await page.goto(`accounts/${account.id}/triggers`);
  const entry = { Symbol: 'EURUSD', Price: '1.09', Then: 'open', Lots: '0.2', 'Stop loss': '20' };
  await act(page, 'Add trigger', { ...entry, 'Trailing stop': 'set', 'Trails by': '30' });
  await see(dialog, 'This is needed.');
  await fill(dialog, { Side: 'buy' });
  await submit.click();
  await see(dialog, 'Holds already: the bid of EURUSD is 1.1.');
  await expectUsable(page, 'new-trigger');
  await fill(dialog, { Price: '1.12' });
  await submit.click();
  const waiting = section(page, 'Waiting triggers');
  await see(waiting, 'buy 0.2 lots of EURUSD, with a stop loss 20 pips away and a trailing stop of 30 pips');

  await account.setPrice('EURUSD', 1.12, 1.1201);
  await eventually(async () => expect(await account.positions()).toMatchObject([{ volume: 0.2, sl: 1.1181 }]));
  await page.reload();
  await see(section(page, 'Ended triggers'), 'It bought 0.2 lots of EURUSD at 1.1201.');
  await see(waiting, '<b>Enough</b>');
  await expectUsable(page, 'triggers');
  await act(waiting, 'Cancel');
  await see(section(page, 'Ended triggers'), 'It was cancelled.');
});
