/** Limits, and other settings that protect an account, as people set them in the dashboard. */
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { useMt5Stack } from '../mt5/stack.js';
import { bodyOf, eventually } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useMt5Stack();
const open = await useBrowser();
const owner = await seedPerson(stack);
const page = await open(stack.url, owner);
const dialog = page.getByRole('dialog');

async function save() {
  await press(dialog, 'Save');
  await dialog.waitFor({ state: 'detached' });
}

describe('connecting an MT5 account', () => {
  async function fillInLogin() {
    const { login, server, password } = stack.standIn.addAccount().credentials;
    await page.goto('connect');
    await fill(dialog, { Server: server, Login: String(login), 'Trading password': password });
  }

  async function connectedLimits() {
    await press(dialog, 'Connect');
    await page.waitForURL('**/terminal');
    return bodyOf(owner.get(`/v1/accounts/${page.url().split('/').at(-2)}/limits`));
  }

  it('asks for limits, and goes without them only when told to', async () => {
    await fillInLogin();
    await press(dialog, 'Connect');
    await see(dialog, 'Give at least one limit');
    expect(await bodyOf(owner.get('/v1/accounts'))).toEqual([]);
    await dialog.getByRole('switch', { name: 'Connect it without limits' }).check();
    expect(await connectedLimits()).toEqual({});
  });

  it('stores them, also at the second try', async () => {
    await fillInLogin();
    await fill(dialog, { 'Daily loss, %': '400', 'Lots in all': '2' });
    await press(dialog, 'Connect');
    await see(dialog, 'has no limits yet');
    await fill(dialog, { 'Daily loss, %': '4' });
    expect(await connectedLimits()).toEqual({ daily_loss: { percent: 4 }, max_total_lots: 2 });
  });
});

it('keeps a target disabled that was disabled while its size was edited', async () => {
  const account = await stack.paperAccount();
  const hook = await createHook(stack, { targets: [{ account, settings: { size: { kind: 'lots', value: 1 } } }] });
  await page.goto(`hooks/${hook.id}`);
  await press(section(page, 'Targets'), 'Edit');
  await fill(dialog, { 'How much': '0.5' });
  await bodyOf(hook.patch(`/targets/${account.id}`, { enabled: false }));
  await save();
  expect((await bodyOf(hook.get())).targets).toMatchObject([
    { enabled: false, settings: { size: { kind: 'lots', value: 0.5 } } },
  ]);

  await act(section(page, 'Targets'), 'Edit', { 'Size when the alert has none': '' });
  await see(page, 'as the alert says');
});

describe('limits', () => {
  const limitsOf = (account) => bodyOf(account.get('/limits'));
  const BLACKOUT = { from: '2040-01-06T13:00:00.000Z', to: '2040-01-06T14:00:00.000Z' };

  it("are saved without undoing another person's change, even to the same rule", async () => {
    const account = await stack.paperAccount();
    const daily_loss = { percent: 5, buffer_percent: 10 };
    const first = { daily_loss, max_drawdown: { amount: 900 }, max_total_lots: 9, max_lots_per_order: 1.125 };
    await bodyOf(account.put('/limits', { ...first, max_open_positions: 7 }));
    await page.goto(`accounts/${account.id}/limits`);
    await press(page, 'Edit limits');
    await fill(dialog, { 'Daily buffer, % of limit': '20', 'Drawdown, money': '', 'Positions and orders': '' });
    await fill(dialog, { 'Lots in all': '8', 'Default stop loses, money': '50' });
    await fill(dialog, { 'Lots in all': '9' });
    const others = { daily_loss: { ...daily_loss, percent: 2 }, max_total_lots: 3, blackouts: [BLACKOUT] };
    await bodyOf(account.patch('/limits', others));
    await save();
    expect(await limitsOf(account)).toEqual({
      ...others,
      daily_loss: { percent: 2, buffer_percent: 20 },
      max_lots_per_order: 1.125,
      default_stop: { amount: 50 },
    });

    await press(section(page, 'Blackouts'), 'Remove');
    const later = { ...BLACKOUT, to: '2040-01-06T15:00:00.000Z' };
    await bodyOf(account.patch('/limits', { max_total_lots: 2, blackouts: [BLACKOUT, later] }));
    await press(dialog, 'Remove');
    await eventually(async () =>
      expect(await limitsOf(account)).toMatchObject({ max_total_lots: 2, blackouts: [later] }),
    );
  });

  it('show the equity at which a loss limit closes, and a position without a stop as unlimited', async () => {
    const account = await stack.paperAccount();
    await bodyOf(account.put('/limits', { max_drawdown: { percent: 10 } }));
    await bodyOf(account.post('/paper/manual', { action: 'open', ...BUY }));
    await page.goto(`accounts/${account.id}/limits`);
    await see(page, 'closed at an equity of 9,000.00 USD');
    await see(page, 'unlimited, because a position or an order has no stop');
  });
});

describe('a change that waits for approval', async () => {
  const { key } = await keyOf(owner, { budget: { approval_above_lots: 0 } });

  it('to a pending order is shown with what changes and what stays', async () => {
    const account = await stack.paperAccount({ name: 'Waiting order' });
    const { result } = await bodyOf(account.placeOrder({ ...BUY_LIMIT, price: 1.05, sl: 1.04, tp: 1.2 }));
    await bodyOf(account.as(key).patch(`/orders/${result.order}`, { sl: 1.03 }));
    const title = 'change the pending buy limit of 0.1 EURUSD: move the stop loss from 1.04 to 1.03';
    await page.goto('requests');
    await fill(page, { Account: account.id });
    await see(section(page, 'All requests'), title);
    await follow(page, 'Overview');
    await see(section(page, 'Needs attention'), title);
    await follow(section(page, 'Needs attention'), 'Waiting order');
    for (const text of [`${title}?`, '1.05, unchanged', '1.04 → 1.03', '1.2, unchanged', '200.00 USD'])
      await see(page, text);
    await press(page, 'Approve and send');
    await eventually(async () =>
      expect(await account.orders()).toMatchObject([{ price_open: 1.05, sl: 1.03, tp: 1.2 }]),
    );
  });

  it("to a position's stop is shown as that, not as an order", async () => {
    const account = await stack.paperAccount();
    const { result } = await bodyOf(account.placeOrder({ ...BUY, type: 'sell', sl: 1.11 }));
    await page.goto((await bodyOf(account.as(key).patch(`/positions/${result.position}`, { sl: 0 }))).approval_url);
    await see(page, 'change the open sell of 0.1 EURUSD: remove the stop loss at 1.11?');
    await see(page, 'unlimited: it has no stop');
    await press(page, 'Approve and send');
    await eventually(async () => expect(await account.positions()).toMatchObject([{ type: 'sell', sl: 0 }]));
  });
});
