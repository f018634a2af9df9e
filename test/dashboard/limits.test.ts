/** Limits, and other settings that protect an account, as people set them in the dashboard. */
import type { Route } from 'playwright-core';
import { afterEach, describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { limitedOn, moveTo } from '../guard/limited.js';
import { createHook } from '../hooks/hook-client.mjs';
import { useMt5Stack } from '../mt5/stack.js';
import { bodyOf, eventually } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useMt5Stack();
const open = await useBrowser();
const owner = await seedPerson(stack);
const page = await open(stack.url, owner);
const dialog = page.getByRole('dialog');

async function save() {
  await press(dialog, 'Save');
  await dialog.waitFor({ state: 'detached' });
}

/** The error that stands at a field. */
async function problemAt(place, label: string) {
  const field = place.locator('.mantine-InputWrapper-root').filter({ has: page.getByLabel(label, { exact: true }) });
  return field.locator('.mantine-InputWrapper-error').innerText();
}

describe('connecting an MT5 account', () => {
  async function fillInLogin() {
    const { login, server, password } = stack.standIn.addAccount().credentials;
    await page.goto('connect');
    await fill(dialog, { Server: server, Login: String(login), 'Trading password': password });
  }

  async function connectedLimits(button = 'Connect') {
    await press(dialog, button);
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
    expect(await problemAt(dialog, 'Daily loss, %')).toMatch(/100/);
    await expectUsable(page, 'connect-refused');
    await fill(dialog, { 'Daily loss, %': '4' });
    expect(await connectedLimits('Save the limits')).toEqual({ daily_loss: { percent: 4 }, max_total_lots: 2 });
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

  const LIMITS = '**/v1/accounts/*/limits';

  async function change(group: string, values: Record<string, string | boolean>) {
    await fill(section(page, group), values);
    await press(section(page, group), 'Save');
  }
  const saved = (group: string) => section(page, group).getByText('Saved', { exact: true }).waitFor();
  async function visit(limits: object, settings = {}) {
    const account = await limitedOn(stack, limits, settings);
    await page.goto(`accounts/${account.id}/limits`);
    return account;
  }
  afterEach(() => page.unrouteAll({ behavior: 'ignoreErrors' }));

  it("are saved a group at a time, without undoing another person's change, even to the same rule", async () => {
    const daily_loss = { percent: 5, buffer_percent: 10 };
    const first = { daily_loss, max_drawdown: { amount: 900 }, max_total_lots: 9, max_lots_per_order: 1.125 };
    const account = await visit({ ...first, max_open_positions: 7 });
    await fill(section(page, 'Daily loss'), { 'Daily buffer, % of limit': '20' });
    await fill(section(page, 'Size'), { 'Open positions': '', 'Lots in all': '8' });
    await fill(section(page, 'Size'), { 'Lots in all': '9' });
    const others = { daily_loss: { ...daily_loss, percent: 2 }, max_total_lots: 3, blackouts: [BLACKOUT] };
    await bodyOf(account.patch('/limits', others));
    await change('Drawdown', { 'Drawdown limit': 'off' });
    await saved('Drawdown');
    expect(await limitsOf(account)).toEqual({ ...others, max_lots_per_order: 1.125, max_open_positions: 7 });

    await change('Stop losses', { 'Default stop': 'amount', 'Default stop loses, USD': '50' });
    for (const group of ['Daily loss', 'Size']) await change(group, {});
    for (const group of ['Size', 'Stop losses', 'Daily loss']) await saved(group);
    await expect
      .poll(() => limitsOf(account), { timeout: 10_000 })
      .toEqual({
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

  it('keep a change that comes while a slow save is on its way, and take a double tap as one', async () => {
    const account = await visit({ daily_loss: { percent: 5 } });
    const writes: object[] = [];
    await page.route(LIMITS, async (route) => {
      const isWrite = route.request().method() === 'PATCH';
      if (isWrite && writes.push(route.request().postDataJSON().daily_loss) === 1)
        await bodyOf(account.patch('/limits', { daily_loss: { percent: 3 } }));
      await route.continue();
    });
    await fill(section(page, 'Daily loss'), { 'Daily buffer, % of limit': '20' });
    await section(page, 'Daily loss').getByRole('button', { name: 'Save' }).dblclick();
    await saved('Daily loss');
    expect(writes).toEqual([5, 3].map((percent) => ({ percent, buffer_percent: 20 })));
    expect(await limitsOf(account)).toEqual({ daily_loss: { percent: 3, buffer_percent: 20 } });
  });

  it('keep what was typed when the link is cut', async () => {
    const account = await visit({});
    await fill(section(page, 'Size'), { 'Lots in all': '2' });
    await page.route(LIMITS, (route) => (route.request().method() === 'PATCH' ? route.abort() : route.continue()));
    await change('Size', {});
    await see(section(page, 'Size'), 'The gateway does not answer');
    await page.unroute(LIMITS);
    await change('Size', {});
    await saved('Size');
    expect(await limitsOf(account)).toEqual({ max_total_lots: 2 });
  });

  it("take a percent or an amount, and symbols from the broker's list", async () => {
    const account = await visit({ daily_loss: { percent: 4, basis: 'balance' } });
    await change('Daily loss', { 'Daily loss limit': 'amount' });
    expect(await problemAt(page, 'Daily loss, USD')).toBe('This is needed.');
    await change('Daily loss', { 'Daily loss, USD': '250' });
    await fill(section(page, 'Symbols'), { 'Only these symbols': 'gbpu' });
    await page.getByRole('option', { name: 'GBPUSD' }).click();
    await page.keyboard.press('Escape');
    await change('Symbols', {});
    for (const group of ['Daily loss', 'Symbols']) await saved(group);
    expect(await limitsOf(account)).toEqual({
      daily_loss: { amount: 250, basis: 'balance' },
      allowed_symbols: ['GBPUSD'],
    });
  });

  it('show each refusal at its field', async () => {
    const account = await visit({});
    await change('Daily loss', { 'Daily loss limit': 'percent', 'Daily loss, %': '400' });
    await change('Drawdown', { 'Drawdown limit': 'percent', 'Drawdown, %': '5', 'Starting balance': '100' });
    await change('Day and weekend', { 'Close all on Friday at': '23:30' });
    await fill(section(page, 'Symbols'), { 'Only these symbols': 'EURUSD.x' });
    await page.keyboard.press('Enter');
    await page.keyboard.press('Escape');
    await change('Symbols', {});
    expect(await problemAt(page, 'Daily loss, %')).toMatch(/100/);
    expect(await problemAt(page, 'Starting balance')).toMatch(/the account's balance is 10000/);
    expect(await problemAt(page, 'Close all on Friday at')).toMatch(/before the market closes/);
    expect(await problemAt(page, 'Only these symbols')).toMatch(/EURUSD\.x.*EURUSD/);
    await expectUsable(page, 'limits-refused');

    await act(page, 'Add hours', { To: 'five' });
    expect(await problemAt(dialog, 'To')).toMatch(/24-hour clock/);
    await expectUsable(page, 'limits-hours');
    expect(await limitsOf(account)).toEqual({});
  });

  it('draw the floors on the curve, and show a position without a stop as unlimited', async () => {
    const hours = { days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], from: '00:00', to: '00:00' };
    const limits = { daily_loss: { percent: 4 }, max_drawdown: { percent: 10 }, max_total_lots: 2 };
    const account = await limitedOn(stack, { ...limits, trading_hours: [hours], blackouts: [BLACKOUT] });
    await account.manual({ action: 'open', ...BUY });
    const samples = [10_000, 10_180, 9870, 10_040].map((equity, index) => {
      return [account.id, 60, new Date(Date.now() - (20 - index * 5) * 3_600_000), 10_000, equity];
    });
    await stack.sql('INSERT INTO equity_samples (account_id, step_s, begins_at, balance, equity) VALUES ?', [samples]);
    await page.goto(`accounts/${account.id}/limits`);
    await see(page, 'closed at an equity of 9,000.00 USD');
    await see(page, 'unlimited, because a position or an order has no stop');
    await see(page, 'Daily floor at 9,600.00. Drawdown floor at 9,000.00.');
    await expectUsable(page, 'limits');

    const member = await open(stack.url, await seedPerson(stack, { role: 'member' }));
    await member.goto(`accounts/${account.id}/limits`);
    await see(section(member, 'Limits'), "4%, from the day's opening balance or equity");
    expect(await member.getByRole('button', { name: /Save|Add|Remove|Rename/ }).count()).toBe(0);
    await member.close();
  });

  it('have the rules of a funded account folded away until one is set', async () => {
    const account = await visit({ max_total_lots: 2 });
    await section(page, 'Size').waitFor();
    expect(await page.getByLabel('Days to trade').isVisible()).toBe(false);
    for (const fold of [/^A challenge/, /^Conduct/, 'Around the news']) await press(page, fold);
    await change('Size and target', { 'Account size, USD': '10 000', 'Profit target': 'percent', 'Target, %': '8' });
    await saved('Size and target');
    await change('Days and best day', {
      'Days to trade': '3',
      'A day needs a profit': 'percent',
      'Least profit of a day, %': '0,5',
    });
    await change('Open risk and pauses', { 'Pause after this many losses in a row': '3' });
    for (const group of ['Days and best day', 'Open risk and pauses']) await saved(group);
    await (await act(page, 'Add news rule', { Meanwhile: 'flatten' })).waitFor({ state: 'detached' });
    await (
      await act(page, 'Set currencies', { Symbol: 'US500', Currencies: 'usd, eur' })
    ).waitFor({ state: 'detached' });
    expect(await limitsOf(account)).toEqual({
      max_total_lots: 2,
      initial_balance: 10_000,
      profit_target: { percent: 8 },
      min_trading_days: { days: 3, min_profit: { percent: 0.5 } },
      pause_after_losses: { losses: 3 },
      news: [{ impact: 'high', minutes_before: 5, minutes_after: 5, action: 'flatten' }],
      symbol_currencies: { US500: ['USD', 'EUR'] },
    });
    await expectUsable(page, 'limits-unfolded');
  });

  it('come from a programme after a preview, and the risk page then says what fits', async () => {
    const second = await stack.paperAccount({ name: 'Second challenge', balance: 100_000 });
    const account = await visit({ max_lots_per_order: 30 }, { name: 'Challenge', balance: 100_000 });
    await press(page, 'Choose a programme');
    await fill(dialog, { 'Firm and programme': 'ftmo-2-step', 'Second challenge': true });
    expect(await dialog.getByLabel('Account size, USD').inputValue()).toBe('100000');
    await expectUsable(page, 'programme');
    await press(dialog, 'Show its rules');
    for (const text of ['Daily floor: 95,000.00', 'Drawdown floor: 90,000.00', 'Not verified', 'ftmo.com'])
      await see(dialog, text);
    await expectUsable(page, 'programme-preview');
    expect(await limitsOf(account)).toEqual({ max_lots_per_order: 30 });
    await press(dialog, 'Apply these rules');
    await see(dialog, 'The rules now guard 2 accounts');
    const from_preset = { id: 'ftmo-2-step', phase: '1' };
    expect([await limitsOf(account), await limitsOf(second)]).toMatchObject([
      { from_preset, max_lots_per_order: 30 },
      { from_preset },
    ]);

    const { result } = await bodyOf(account.placeOrder({ ...BUY, volume: 10, sl: 1.099 }));
    await moveTo(account, 1.1031);
    await bodyOf(account.close(result.position));
    const event = { time: new Date(Date.now() + 3_600_000), currency: 'USD', impact: 'high', title: '<b>Payrolls</b>' };
    await bodyOf(owner.post(`/v1/workspaces/${(await bodyOf(account.get(''))).workspace}/news/events`, event));
    await follow(dialog, 'See the floors and what is left');
    for (const text of ['7,750.00 USD left', 'The floor is 95,000.00. Fillgate closes at 95,250.00.', '7,749.99 USD'])
      await see(page, text);
    for (const text of ['3,000.00 of 10,000.00 USD', '1 of 4', 'rises to 98,000.00', '<b>Payrolls</b>'])
      await see(page, text);
    await fill(page, { Symbol: 'EURUSD', 'Stop loss, in pips': '50' });
    await press(page, 'Work out the lots');
    await see(page, 'Up to 15.49 lots');
    await expectUsable(page, 'risk');
  });

  it('say after a lift whether entries are still barred, and why', async () => {
    const account = await limitedOn(stack, { daily_loss: { amount: 300 } });
    await bodyOf(account.placeOrder({ ...BUY, volume: 1, sl: 1.099 }));
    await moveTo(account, 1.09);
    await page.goto(`accounts/${account.id}/limits`);
    await act(page, 'Lift');
    await see(dialog, 'Lifted, but entries are still barred');
    await see(dialog, 'The daily loss limit is reached. That lasts until');
    await expectUsable(page, 'lifted');
    await press(dialog, 'Done');

    await bodyOf(owner.patch(`/v1/accounts/${account.id}/limits`, { daily_loss: null }));
    await see(await act(page, 'Kill switch'), ': flat');
    await page.keyboard.press('Escape');
    await act(page, 'Lift');
    await see(page, 'Entries are allowed again');
  });
});

it("renames an account, but not to another's name", async () => {
  const [account] = await Promise.all(['Before', 'Taken'].map((name) => stack.paperAccount({ name })));
  await page.goto(`accounts/${account.id}/limits`);
  await act(page, 'Rename', { Name: ' taken' });
  expect(await problemAt(dialog, 'Name')).toBe('Is taken by another account of this workspace.');
  await expectUsable(page, 'rename');
  await fill(dialog, { Name: '<b>After</b>' });
  await press(dialog, 'Rename');
  await page.getByRole('heading', { name: '<b>After</b>' }).waitFor();
});

describe('the overview', async () => {
  const workspace = await stack.newWorkspace();
  const overview = await open(stack.url, await seedPerson(stack, { workspace: workspace.id }));
  const accounts = section(overview, 'Accounts');
  const row = (name: string) => accounts.getByRole('row').filter({ hasText: name });

  it('says what to do without accounts, and adds one only once when its answer is lost', async () => {
    await see(accounts, 'No accounts yet');
    await expectUsable(overview, 'overview-empty');
    await overview.route(
      '**/v1/accounts',
      async (route) => {
        await route.fetch();
        await route.abort();
      },
      { times: 1 },
    );
    const adding = await act(overview, 'Add paper account', { Name: 'Paper 1' });
    await see(adding, 'The gateway does not answer');
    await adding.locator('[type=submit]').click();
    await see(adding, 'Is taken by another account');
    await expectUsable(overview, 'add-paper');
    expect(await bodyOf(workspace.api.get('/v1/accounts'))).toMatchObject([{ name: 'Paper 1' }]);
  });

  it('shows how each of 30 accounts stands, with no call for any one of them', async () => {
    const losses = { daily_loss: { amount: 500 }, max_drawdown: { percent: 10 } };
    const limited = (name: string) => limitedOn(workspace, losses, { name });
    const funded = await limited('Funded challenge, phase two, with the London session breakout and a long name');
    const [bare, stopped, killed] = [await limited('Bare'), await limited('Resting'), await limited('Killed')];
    await limitedOn(workspace, { max_total_lots: 1 }, { name: 'Small' });
    await Promise.all(Array.from({ length: 24 }, () => workspace.paperAccount()));
    await bodyOf(funded.placeOrder({ ...BUY, volume: 1, sl: 1.0955 }));
    await moveTo(funded, 1.096);
    await bare.manual({ action: 'open', ...BUY });
    await bodyOf(killed.post('/kill-switch'));
    const person = await seedPerson(stack, { workspace: workspace.id });
    await bodyOf(person.post(`/v1/accounts/${stopped.id}/stop`));

    const asked: string[] = [];
    overview.on('request', (request) => asked.push(request.url()));
    overview.on('websocket', (socket) => asked.push(socket.url()));
    await overview.goto('.');
    await see(accounts, '3 of 30 accounts guarded');
    for (const [name, texts] of Object.entries({
      Funded: ['9,590.00 USD', '-410.00', '90.00 left', '590.00 left', /^50\.00/, 'Guarded'],
      Bare: ['Unlimited', 'Entries barred', 'has no stop'],
      Resting: ['10,000.00 USD', /As of .* ago/, 'Not guarded', 'not connected', 'Not known'],
      Killed: ['Kill switch on'],
      Small: ['Entry limits only'],
    })) {
      for (const text of texts) await see(row(name), text);
    }
    expect(asked.filter((url) => url.includes('/v1/accounts/'))).toEqual([]);
    await expectUsable(overview, 'overview-30');
  });

  it('calls nothing guarded while the link hangs or is cut, and keeps the kill switches', async () => {
    await overview.clock.install();
    await overview.reload();
    await see(accounts, '3 of 30 accounts guarded');
    const hanging: Route[] = [];
    await overview.route('**/v1/overview*', (route) => void hanging.push(route));
    await eventually(() => expect(hanging).toHaveLength(1));
    await overview.clock.fastForward(13_000);
    await see(accounts, 'slow to answer');
    expect(await accounts.getByText(/guarded|USD/i).count()).toBe(0);

    await hanging[0].abort();
    await see(accounts, 'The gateway does not answer');
    expect(await accounts.getByText(/guarded|USD/i).count()).toBe(0);
    expect(await accounts.getByRole('button', { name: 'Kill switch' }).count()).toBe(30);
  });
});

describe('a change that waits for approval', async () => {
  const { key } = await keyOf(owner, { budget: { approval_above_lots: 0 } });

  it('to a pending order is shown with what changes and what stays', async () => {
    const account = await stack.paperAccount({ name: 'Waiting order' });
    const { result } = await bodyOf(account.placeOrder({ ...BUY_LIMIT, price: 1.05, sl: 1.04, tp: 1.2 }));
    await bodyOf(account.as(key).patch(`/orders/${result.order}`, { sl: 1.03 }));
    const title = 'change the pending buy limit of 0.1 EURUSD: move the stop loss from 1.04000 to 1.03000';
    await page.goto('requests');
    await fill(page, { Account: account.id });
    await see(section(page, 'All requests'), title);
    await follow(page, 'Overview');
    await see(section(page, 'Needs attention'), 'to buy 0.1 lots of EURUSD (stop loss from 1.04 to 1.03)');
    await follow(section(page, 'Needs attention'), 'Review it');
    for (const text of [`${title}?`, '1.05000, unchanged', '1.04000 → 1.03000', '1.20000, unchanged', '200.00 USD'])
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
    await see(page, 'change the open sell of 0.1 EURUSD: remove the stop loss at 1.11000?');
    await see(page, 'unlimited: it has no stop');
    await press(page, 'Approve and send');
    await eventually(async () => expect(await account.positions()).toMatchObject([{ type: 'sell', sl: 0 }]));
  });
});
