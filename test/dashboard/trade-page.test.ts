/** The ticket, the chart's lines, the positions, and what is told of a request afterwards. */
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { hookedAccount, untilPositions } from '../hooks/alerts.js';
import { Clock, apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useStack();
const open = await useBrowser();
const owner = await seedPerson(stack);
const page = await open(stack.url, owner);
const dialog = page.getByRole('dialog');
const submit = dialog.locator('[type=submit]');
const [ticket, positions, toasts] = [/^Order on/, 'Positions', 'Toasts'].map((name) => section(page, name));

async function onPageOf(settings = {}, ...orders: object[]) {
  const account = await stack.paperAccount(settings);
  for (const order of orders) await bodyOf(account.placeOrder({ ...BUY, ...order }));
  await page.goto(`accounts/${account.id}`);
  return account;
}

it('shows an order that is off for a blackout, and cancels it', async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.placeOrder(BUY_LIMIT));
  const [from, to] = [0, 3_600_000].map((ms) => new Date(Clock.nowMs() + ms).toISOString());
  await bodyOf(account.put('/limits', { blackouts: [{ from, to }] }));
  await eventually(async () => expect(await account.orders()).toMatchObject([{ pulled: { until: to } }]));
  await page.goto(`accounts/${account.id}`);
  const orders = section(page, 'Pending orders');
  await see(orders, 'Taken off for a blackout. Due back');
  await expectUsable(page, 'pulled-order');
  await press(orders, 'Cancel');
  await submit.click();
  await see(orders, 'No pending orders.');
});

describe('a whole trade', () => {
  const outcomeOn = (name: string) => page.getByRole('group', { name, exact: true });

  it('is previewed on several accounts, and sent to those on which it would go through', async () => {
    const second = await stack.paperAccount({ name: 'Second', balance: 20_000 });
    const limited = await stack.paperAccount({ name: 'Limited' });
    await bodyOf(limited.put('/limits', { max_lots_per_order: 0.01 }));
    const first = await onPageOf({ name: 'First', balance: 10_000 });
    await fill(ticket, { 'Size in': '% at risk', Size: '1' });
    await press(ticket, 'Plan a whole trade');
    await fill(dialog, { 'Second (Paper)': true, 'Limited (Paper)': true, Side: 'buy', Note: 'Broke out' });
    await submit.click();
    await see(dialog, 'Is required with risk');
    await fill(dialog, { 'Stop loss in': 'pips', 'Stop loss': '20', 'Trailing stop': 'On', 'Trails by': '30' });
    await fill(dialog, { 'Partial profits': 'On', 'Levels in': 'R (times the risk)' });
    await fill(dialog, { 'Profit 1 at': '1', 'Profit 1 closes %': '50' });
    await expectUsable(page, 'whole-trade');
    await submit.click();
    await see(outcomeOn('Second'), '200.00 USD');
    await see(outcomeOn('Limited'), 'Would not go through');
    await expectUsable(page, 'whole-trade-preview');
    expect(await first.sends()).toBe(0);

    await dialog.getByRole('button', { name: 'Send: buy on 2 accounts' }).dblclick();
    await see(page.getByRole('main'), 'Done on all 2 accounts.');
    await see(outcomeOn('First'), 'Trails by 30 pips. Closes 50% at 1.10210');
    await expectUsable(page, 'instruction');
    expect([await first.positions(), await second.positions()]).toMatchObject([[{ volume: 0.5 }], [{ volume: 1 }]]);
    await follow(outcomeOn('First'), 'See the request');
    await follow(page, 'See the instruction');
    await see(page.getByRole('main'), 'Broke out');
  });

  it('of a key with a budget is approved once for all of its accounts', async () => {
    const accounts = [await stack.paperAccount({ name: 'Left' }), await stack.paperAccount({ name: 'Right' })];
    const { key } = await keyOf(owner, { name: 'Asker', budget: { approval_above_lots: 0 } });
    const words = { symbol: 'EURUSD', side: 'sell', lots: 0.2, sl: { pips: 25 }, note: '<b>Why</b>' };
    const asked = await bodyOf(apiClient(stack.url, key).post('/v1/trades', { ...words, accounts: ['Left', 'Right'] }));
    await page.goto(asked.approval_url);
    await see(outcomeOn('Right'), '50.00 USD');
    await see(page.getByRole('main'), '<b>Why</b>');
    await expectUsable(page, 'approve-trade');
    await press(page, 'Approve and send');
    await see(page.getByRole('main'), 'Done on all 2 accounts.');
    expect(await Promise.all(accounts.map((account) => account.sends()))).toEqual([1, 1]);
  });
});

describe('the ticket', () => {
  it('tells the loss at a stop in pips, and lays the levels from the price of the side that is pressed', async () => {
    const account = await onPageOf({ commission_per_lot: 7 });
    await fill(ticket, { Size: '0.5', 'Stop loss in': 'pips', 'Stop loss': '20' });
    await fill(ticket, { 'Take profit in': 'pips', 'Take profit': '40' });
    await see(ticket, 'Stop at -20 pips loses 103.50 USD');
    await see(ticket, 'Target at +40 pips makes 196.50 USD');
    await expectUsable(page, 'ticket');
    await ticket.getByRole('button', { name: 'Sell 1.10000' }).dblclick();
    await see(dialog, 'At the stop, this loses 103.50 USD. At the target, it makes 196.50 USD.');
    await expectUsable(page, 'ticket-review');
    await submit.dblclick();
    await see(toasts, 'Sold 0.5 lots at 1.10000');
    const held = await account.positions();
    expect(held).toMatchObject([{ type: 'sell', volume: 0.5, sl: 1.102, tp: 1.096 }]);
    for (const text of [`Ticket ${held[0].ticket}`, '1.10200', '1.09600', '-3.50']) await see(positions, text);

    await page.goto(`accounts/${account.id}/history`);
    await see(page.getByRole('row', { name: `Position ${held[0].ticket}` }), '-3.50');
    await expectUsable(page, 'history-deals');
  });

  it('keeps the levels that it sent once an answer is lost, although the price moves', async () => {
    const account = await onPageOf();
    await fill(ticket, { 'Stop loss in': 'pips', 'Stop loss': '20' });
    await press(ticket, 'Buy 1.10010');
    const lose = (route) => route.fetch().then(() => route.abort());
    await page.route('**/orders', (route) => (route.request().method() === 'POST' ? lose(route) : route.continue()));
    await submit.click();
    await see(dialog, 'It may have been taken');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await account.setPrice('EURUSD', 1.101, 1.1011);
    await see(dialog, '1.10110');
    await submit.click();
    await see(toasts, 'was not sent again. Bought 0.01 lots at 1.10010');
    expect([await account.sends(), await account.positions()]).toMatchObject([1, [{ sl: 1.0981 }]]);
  });

  it('does not say that an order is refused, or was not sent, while its answer is lost', async () => {
    const account = await onPageOf();
    await bodyOf(account.put('/limits', { max_open_positions: 1 }));
    await press(ticket, 'Buy 1.10010');
    await page.route('**/orders', (route) =>
      route.request().method() === 'POST' ? route.fetch().then(() => route.abort()) : route.continue(),
    );
    await submit.click();
    await see(dialog, 'It may have been taken');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    await account.setPrice('EURUSD', 1.101, 1.1011);
    await see(dialog, '1.10110');
    expect(await dialog.innerText()).not.toMatch(/refused|Nothing was sent|bars it/);
    expect(await account.positions()).toHaveLength(1);
  });

  it('tells why an order would be refused, with whole prices and no margin of 0', async () => {
    const account = await onPageOf();
    await fill(ticket, { 'Order type': 'limit', Price: '1.2' });
    await press(ticket, /^Buy limit/);
    const advice = /The price is 1\.20000\..* 0\.0002 below the ask, 1\.10010: the nearest legal one is 1\.09990\./;
    await see(dialog, advice);
    expect(await dialog.innerText()).not.toContain('Margin');
    await expectUsable(page, 'ticket-check-failed');
    // A slow check must not make the figures look old at once.
    await page.route('**/orders/check', () => undefined);
    await submit.click();
    await see(dialog.getByRole('alert').filter({ hasText: 'MT5 rejected it' }), advice);
    expect(await dialog.innerText()).not.toContain('out of date');
    await page.unrouteAll({ behavior: 'ignoreErrors' });

    await bodyOf(account.put('/limits', { max_lots_per_order: 1 }));
    await page.reload();
    await fill(ticket, { Size: '2' });
    await press(ticket, 'Buy 1.10010');
    await follow(dialog, 'See the limits');
    await page.waitForURL('**/limits');
  });

  it('says at its field that a stop is on the wrong side, and does not read a price as pips', async () => {
    await onPageOf();
    await fill(ticket, { 'Stop loss': '1.0951' });
    await see(ticket, 'A buy of 0.01 lots');
    await press(ticket, 'Sell 1.10000');
    await see(ticket, 'Must lie above 1.10000 for a sell.');
    const stop = ticket.getByLabel('Stop loss', { exact: true });
    expect([await stop.getAttribute('aria-invalid'), await dialog.count()]).toEqual(['true', 0]);
    await expectUsable(page, 'ticket-refused');
    await fill(ticket, { 'Stop loss in': 'pips' });
    expect(await stop.inputValue()).toBe('');
  });

  it('is for the symbol that the box shows, or cannot be sent', async () => {
    await onPageOf({ prices: { EURUSD: [1.1, 1.1001], USDJPY: [150, 150.01] } });
    const box = page.getByRole('combobox', { name: 'Symbol' });
    await ticket.waitFor();
    await box.fill('usdjpy');
    await ticket.getByRole('button', { name: 'Buy 150.010', disabled: false }).waitFor();
    await box.fill('GBP');
    await ticket.getByRole('button', { name: 'Buy 150.010', disabled: true }).waitFor();
    await ticket.getByLabel('Size', { exact: true }).focus();
    await expect.poll(() => box.inputValue()).toBe('USDJPY');
    await box.fill('xau');
    await page.getByRole('option', { name: 'XAUUSD' }).click();
    await see(page, 'Order on XAUUSD');
    await page.reload();
    await see(page, 'Order on XAUUSD');
    expect(await box.inputValue()).toBe('XAUUSD');
  });
});

describe('a line on the chart', () => {
  const handle = (name: string) => page.getByRole('slider', { name: `${name} line` });
  const asked = async (name: string) => Number(await dialog.getByLabel(name, { exact: true }).inputValue());

  async function middleOf(name: string) {
    await handle(name).hover();
    const { x, y, width, height } = await handle(name).boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  }

  it('is dragged by mouse, and changes nothing until that is confirmed', async () => {
    const account = await onPageOf({}, { sl: 1.097, tp: 1.12 });
    const drag = async () => {
      const { x, y } = await middleOf('Stop loss');
      await page.mouse.down();
      await page.mouse.move(x, y + 15, { steps: 3 });
      await page.mouse.up();
      await see(dialog, 'has its stop loss at 1.09700 now');
    };
    await drag();
    await see(dialog, /Stop at .* loses/);
    await expectUsable(page, 'line-confirm');
    await press(dialog, 'Close');
    expect([await handle('Stop loss').getAttribute('aria-valuetext'), await account.sends()]).toEqual(['1.09700', 1]);

    await drag();
    const sl = await asked('Stop loss');
    // A target that is moved meanwhile must stay.
    await bodyOf(account.patch(`/positions/${(await account.positions())[0].ticket}`, { tp: 1.13 }));
    await submit.dblclick();
    await untilPositions(account, [{ sl, tp: 1.13 }]);
    expect([sl === 1.097, await account.sends()]).toEqual([false, 3]);
  });

  it('is drawn out of the entry by a finger', async () => {
    const account = await onPageOf({}, {});
    const { x, y } = await middleOf('Take profit');
    const screen = await page.context().newCDPSession(page);
    const touch = (type, ...touchPoints) => screen.send('Input.dispatchTouchEvent', { type, touchPoints });
    await touch('touchStart', { x, y });
    for (const by of [20, 40, 60]) await touch('touchMove', { x, y: y - by });
    await touch('touchEnd');
    await see(dialog, 'has no take profit now');
    const tp = await asked('Take profit');
    expect(tp).toBeGreaterThan(1.1001);
    await submit.click();
    await untilPositions(account, [{ sl: 0, tp }]);
  });

  it('is moved by keys, for the position or the order that is chosen', async () => {
    const account = await onPageOf({}, { sl: 1.097 }, { ...BUY_LIMIT, price: 1.098, sl: 1.095 });
    const [{ ticket: order }] = await account.orders();
    await page.getByLabel('Lines of').selectOption(`${order} buy_limit`);
    for (const key of ['ArrowUp', 'Escape', 'PageDown', 'ArrowDown', 'Enter']) await handle('Price').press(key);
    await see(dialog, 'Stop at -19 pips loses 19.00 USD');
    await submit.click();
    await eventually(async () => expect(await account.orders()).toMatchObject([{ price_open: 1.0969, sl: 1.095 }]));
    expect(await account.positions()).toMatchObject([{ sl: 1.097 }]);
    await see(toasts, 'The pending order was changed');
    await expectUsable(page, 'lines');
  });

  it('does not pass to another position when its own closes', async () => {
    const account = await onPageOf({}, { sl: 1.097 }, { sl: 1.096 });
    await handle('Stop loss').press('Enter');
    await see(dialog, '1.09700 now');
    await bodyOf(account.close((await account.positions())[0].ticket));
    await dialog.waitFor({ state: 'detached' });
    expect(await handle('Stop loss').getAttribute('aria-valuetext')).toBe('1.09600');
  });
});

it('promises no profit for a stop beyond the price', async () => {
  await onPageOf({}, {});
  await press(positions, 'Modify');
  await fill(dialog, { 'Stop loss': '1.2' });
  await see(dialog, 'Stop loss must lie below 1.10000 for a buy.');
  expect(await dialog.innerText()).not.toContain('makes');
  await submit.click();
  await see(dialog, /The stop loss is 1\.20000\..* below the bid, 1\.10000: the nearest legal one is 1\.09980\./);
});

it("draws a new account's history by the minute, and names the kill switch in it", async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.placeOrder(BUY));
  await bodyOf(account.post('/kill-switch'));
  const byMinute = page.waitForResponse('**/equity?days=2');
  await page.goto(`accounts/${account.id}/history`);
  expect(await (await byMinute).json()).toMatchObject({ step_s: 60 });
  await see(section(page, 'Deals'), 'Kill switch');
});

it("shows a deleted hook's managed stops on their position, and releases them", async () => {
  const { account, hook, run, owned } = await hookedAccount(stack, { hook: { name: 'Breakout' } });
  const stops = { trailing: { distance: 50 }, break_even: { trigger: 10 }, tp: [{ pips: 20, part: 50 }] };
  await run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 1, ...stops });
  await bodyOf(account.placeOrder({ ...BUY, type: 'sell' }));
  await bodyOf(hook.delete());
  await page.goto(`accounts/${account.id}`);
  for (const text of ['Trails by 50 pips', 'Break-even at +10 pips', 'Closes 50% at 1.10210', 'Breakout (deleted)'])
    await see(positions, text);
  await expectUsable(page, 'managed-stops');
  await press(positions, 'Release');
  await see(dialog, /stays open with the stop loss that it has now\.$/);
  await submit.click();
  await see(toasts, 'Its managed stops are released');
  await positions.getByText('Trails by').first().waitFor({ state: 'detached' });
  expect((await owned()).managed_stops).toEqual([]);
  expect(await account.positions()).toMatchObject([{ volume: 1, sl: 1.095 }, { type: 'sell' }]);
});

it('gives a hand trade a plan, removes a part of it, and moves the winners to break-even', async () => {
  const account = await stack.paperAccount();
  await account.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 1, sl: 1.098 });
  await page.goto(`accounts/${account.id}`);
  await press(positions, 'Plan');
  for (const name of ['Trailing stop', 'Partial profits', 'Closing time'])
    await dialog.getByLabel(name, { exact: true }).selectOption('Set');
  await dialog.getByLabel('Trails by').fill('60');
  await dialog.getByLabel('Levels in').selectOption('r');
  await dialog.getByLabel('Profit 1 at').fill('2');
  await dialog.getByLabel('Profit 1 closes').fill('50');
  await dialog.getByLabel('Close at').fill(new Date(Clock.nowMs() + 3 * 86_400_000).toISOString().slice(0, 16));
  await expectUsable(page, 'plan-dialog');
  await submit.click();
  for (const text of ['Trails by 60 pips', 'Closes 50% at 1.10430', 'Closes at']) await see(positions, text);

  await press(positions, 'Plan');
  await dialog.getByLabel('Trailing stop', { exact: true }).selectOption('Remove');
  await submit.click();
  await positions.getByText('Trails by').first().waitFor({ state: 'detached' });

  await account.setPrice('EURUSD', 1.102, 1.1021);
  await press(positions, 'Move winners to break-even');
  await submit.click();
  await see(dialog, 'The stop has moved to 1.1001.');
  await expectUsable(page, 'winners');
  expect(await account.positions()).toMatchObject([{ sl: 1.1001, plan: { trailing: null, ladder: [{ part: 50 }] } }]);
});

describe('a toast', () => {
  async function buyMeeting(name: string, ...faults: [string, object?][]) {
    const account = await onPageOf({ name });
    for (const fault of faults) await account.inject(...fault);
    await press(ticket, /^Buy 1/);
    await submit.click();
    return account;
  }

  it('does not call an accepted order done, and tells of its rejection', async () => {
    await buyMeeting('Late', ['placed_then_rejected', { ms: 3000 }]);
    await see(toasts, 'Accepted, not filled yet');
    await see(toasts, 'Not executed');
  });

  it('does not call a fill done that is closed again for want of its stop', async () => {
    const account = await onPageOf();
    await bodyOf(account.put('/limits', { require_stop: true }));
    for (const fault of ['no_stops_on_entry', 'zero_deal']) await account.inject(fault);
    await account.inject('reject', { count: 3 });
    await fill(ticket, { 'Stop loss': '1.09' });
    await press(ticket, /^Buy 1/);
    await submit.click();
    await see(toasts, 'Filled, then closed');
    await untilPositions(account, []);
  });

  it('follows an unknown request on other pages until it is settled, and covers nothing', async () => {
    await buyMeeting('Averylongnamewithoutaspace'.repeat(2), ['comment_blank'], ['timeout_executed']);
    await see(toasts, 'Outcome unknown');
    await see(positions, 'Ticket');
    await expectUsable(page, 'toast');
    for (const viewport of [
      { width: 390, height: 800 },
      { width: 1280, height: 860 },
    ]) {
      await page.setViewportSize(viewport);
      await page.locator(viewport.width < 500 ? '.toasts[data-bar] .toast' : 'nav .toast').waitFor();
      const covered = () =>
        page.locator('button, a, input, select, dd, td, p').evaluateAll((parts) =>
          parts
            .filter((part) => part.checkVisibility() && !part.closest('.toasts'))
            .filter((part) => {
              part.scrollIntoView({ block: 'end' });
              const [a, b] = [part, document.querySelector('.toasts')].map((each) => each.getBoundingClientRect());
              return a.bottom > b.top + 1 && a.top < b.bottom && a.right > b.left && a.left < b.right;
            })
            .map((part) => part.textContent),
        );
      await expect.poll(covered).toEqual([]);
    }

    await see(toasts, 'Buy 0.01 EURUSD on ');
    await follow(toasts, 'Outcome unknown');
    await act(page, 'Settle by hand', { Outcome: 'executed', 'How you know': 'Seen in the terminal' });
    await see(toasts, 'Done, confirmed later');
  });

  it('stays while its request waits for approval, and tells of the fill', async () => {
    const account = await onPageOf();
    // A person's own order never waits, so the ticket's is sent under a key that has to ask.
    const { key } = await keyOf(owner, { name: 'Careful', budget: { approval_above_lots: 0 } });
    await page.route('**/orders', async (route) => {
      if (route.request().method() !== 'POST') return route.continue();
      const json = await bodyOf(account.as(key).placeOrder(route.request().postDataJSON()));
      await route.fulfill({ status: 202, json });
    });
    await press(ticket, /^Buy 1/);
    await submit.click();
    await see(toasts, 'Nothing is sent until an owner or an admin approves it.');
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    expect(await account.sends()).toBe(0);
    await follow(toasts, 'Waits for approval');
    await follow(page, 'Review it');
    await press(page, 'Approve and send');
    await see(toasts, 'Bought 0.01 lots at 1.10010');
  });

  it('comes when a slow answer arrives after its dialog was closed', async () => {
    await onPageOf({}, {});
    let letThrough;
    const arrives = new Promise((resolve) => (letThrough = resolve));
    await page.route('**/close', (route) => arrives.then(() => route.continue()), { times: 1 });
    await act(positions, 'Close');
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
    expect(await toasts.textContent()).toBe('');
    letThrough();
    await see(toasts, 'Closed 0.1 lots at 1.10000');
  });
});

it("says how old a stopped account's figures are", async () => {
  const account = await stack.paperAccount();
  await bodyOf(account.post('/stop'));
  const later = await page.context().newPage();
  await later.goto(`accounts/${account.id}`);
  await see(section(later, 'Figures'), 'Not live: these figures are less than a minute old');
  await expectUsable(later, 'stopped');
  await later.addInitScript('{ const now = Date.now; Date.now = () => now() + 3.5 * 3_600_000; }');
  await later.reload();
  await see(section(later, 'Figures'), 'these figures are 3 hours old');
  await bodyOf(account.post('/start'));
  await later.getByText('Not live').waitFor({ state: 'detached' });
  await later.close();
});

describe('requests', () => {
  it('keep their filter and page on Back, and lead to the cure', async () => {
    const account = await stack.paperAccount({ name: 'Guarded' });
    await bodyOf(account.put('/limits', { max_lots_per_order: 1 }));
    for (let lots = 2; lots <= 27; lots += 1) await account.placeOrder({ ...BUY, volume: lots });
    await account.placeOrder({ ...BUY, sl: 1.2 });
    await bodyOf(account.placeOrder(BUY_LIMIT));
    await page.goto(`requests?account=${account.id}`);
    await see(page, 'Buy limit 0.1 EURUSD at 1.05000');
    await see(page, 'below the bid, 1.10000: the nearest legal one is 1.09980.');
    await expectUsable(page, 'requests-refused');
    await fill(page, { Outcome: 'not_sent' });
    await page.getByText('Buy limit').waitFor({ state: 'detached' });
    await press(page, 'Next');
    await follow(page, 'Buy 2 EURUSD');
    await page.getByRole('link', { name: 'See the limits' }).waitFor();
    await expectUsable(page, 'request-refused');
    await page.goBack();
    await see(page, 'Page 2');
    const chosen = ['Account', 'Outcome'].map((label) => page.getByLabel(label, { exact: true }).inputValue());
    expect(await Promise.all(chosen)).toEqual([account.id, 'not_sent']);
  });

  it('that wait for approval name who asked, and say when they were declined', async () => {
    const account = await stack.paperAccount();
    const { key } = await keyOf(owner, { name: 'Night robot', budget: { approval_above_lots: 0 } });
    await bodyOf(account.as(key).placeOrder({ ...BUY, sl: 1.09 }));
    await page.goto(`requests?account=${account.id}`);
    await see(page.getByRole('table'), 'Waits for approval');
    await follow(page, 'Buy 0.1 EURUSD');
    for (const text of ['A program: Night robot', '1.09000']) await see(page, text);
    await expectUsable(page, 'approve');
    await press(page, 'Decline');
    await see(page, 'A person declined it');
    await expectUsable(page, 'approve-declined');
    expect(await account.sends()).toBe(0);
  });
});
