/** Limits, and other settings that protect an account, as people set them in the dashboard. */
import { describe, expect, it } from 'vitest';
import { createHook } from '../hooks/hook-client.mjs';
import { useMt5Stack } from '../mt5/stack.js';
import { bodyOf } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { act, fill, press, section, see, useBrowser } from './browser.js';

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
