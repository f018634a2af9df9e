/** Needs attention, the first steps, and notification channels. */
import { describe, expect, it } from 'vitest';
import { BUY as ORDER } from '../api/samples.js';
import { BUY } from '../hooks/alerts.js';
import { createHook } from '../hooks/hook-client.mjs';
import { listening, recorder } from '../notifications/listening.js';
import { bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useStack({ env: { ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32', TERMINAL_DOWN_MS: 200 } });
const open = await useBrowser();
const GOLD = { ...BUY, symbol: 'GOLD' };

const itemsOn = (page) => section(page, 'Needs attention').getByRole('listitem');
const untilCount = (page, count: number) => expect.poll(() => itemsOn(page).count(), { timeout: 15_000 }).toBe(count);

async function withFailures(...names: string[]) {
  const scene = await listening(stack);
  for (const name of names) await (await createHook(scene.workspace, { name, targets: [scene.account] })).run(GOLD);
  return scene;
}

describe('needs attention', () => {
  it('names a failed alert, leads to its cure, and clears itself', async () => {
    const { owner, account } = await withFailures('BTC ladder');
    const page = await open(stack.url, owner);
    await see(page, 'The hook "BTC ladder" could not buy GOLD. The broker has no symbol GOLD to trade.');
    await see(page, 'Alert not carried out · Main');
    await follow(page, 'Map the symbol');
    await page.waitForURL(`**/accounts/${account.id}/symbol-maps?from=GOLD&hook=hk_*&alert=alr_*`);
    await page.goBack();
    await untilCount(page, 1);
    await bodyOf(account.put('/symbol-maps/GOLD', { to: 'XAUUSD' }));
    await see(section(page, 'Needs attention'), 'Nothing.');
    await page.close();
  });

  it('dismisses one item for a double tap or a slow link, and none over a cut link', async () => {
    const { owner } = await withFailures('First', 'Second', 'Third');
    const page = await open(stack.url, owner);
    const dismiss = itemsOn(page).first().getByRole('button', { name: 'Dismiss' });
    await page.route('**/attention/dismiss', (route) => route.abort(), { times: 1 });
    await dismiss.click();
    await see(itemsOn(page).first(), 'The gateway does not answer');
    await untilCount(page, 3);
    await expectUsable(page, 'attention-cut');

    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route('**/attention/dismiss', (route) => released.then(() => route.continue()), { times: 1 });
    await dismiss.click();
    await press(itemsOn(page).last(), 'Dismiss');
    release();
    await untilCount(page, 2);
    await dismiss.click();
    await untilCount(page, 1);
    // The second tap of a double tap, on the button that has taken the first one's place.
    await dismiss.dispatchEvent('click', { detail: 2 });
    await page.reload();
    await see(itemsOn(page), 'The hook "First"');
    await page.close();
  });

  it('puts the gravest first, folds a long list, and offers a member no dismissal', async () => {
    const { workspace, owner, account } = await withFailures('A', 'B', 'C', `Long ${'name'.repeat(18)}`);
    const [unclear, down] = await Promise.all(
      ['Scalper', 'FTMO challenge 100k, phase two, opened in March for the breakout strategy'].map((name) =>
        workspace.paperAccount({ name }),
      ),
    );
    await account.as((await keyOf(owner, { budget: { approval_above_lots: 0 } })).key).placeOrder(ORDER);
    await unclear.inject('comment_blank');
    await unclear.inject('timeout_executed');
    await unclear.placeOrder(ORDER);
    await down.inject('link_down');
    const page = await open(stack.url, owner);
    await press(page, 'Show all 7');
    await itemsOn(page).nth(1).getByRole('button', { name: 'Dismiss' }).waitFor();
    await see(itemsOn(page).first(), 'An order to buy 0.1 lots of EURUSD may or may not have executed');
    expect(await itemsOn(page).first().getByRole('button').count()).toBe(0);
    await expectUsable(page, 'attention-full');

    const member = await open(stack.url, await seedPerson(stack, { workspace: workspace.id, role: 'member' }));
    await untilCount(member, 5);
    expect(await member.getByRole('button', { name: /Dismiss|Hide/ }).count()).toBe(0);
    await member.close();

    await act(page, 'Dismiss warnings');
    await untilCount(page, 3);
    await page.close();
  });

  it('stays short when an alert fails on 30 accounts', async () => {
    const { workspace, owner, account } = await listening(stack);
    const others = Array.from({ length: 29 }, (_, index) =>
      workspace.paperAccount({ name: `Client ${index + 1}`, prices: {} }),
    );
    await (
      await createHook(workspace, { name: 'Copier', targets: [account, ...(await Promise.all(others))] })
    ).run(GOLD);
    const page = await open(stack.url, owner);
    await see(page, 'Show all 30');
    await untilCount(page, 5);
    await expectUsable(page, 'attention-30');
    await act(page, 'Dismiss warnings');
    await see(section(page, 'Needs attention'), 'Nothing.');
    await page.close();
  });

  it('does not say "Nothing" when it cannot be read', async () => {
    const page = await open(`${stack.url}/app/hooks`, (await listening(stack)).owner);
    await page.route('**/attention', (route) => route.abort());
    await follow(page, 'Overview');
    await see(section(page, 'Needs attention'), 'The gateway does not answer');
    expect(await section(page, 'Needs attention').getByText('Nothing').count()).toBe(0);
    await page.close();
  });
});

it('leads a new workspace through its first steps, until they are hidden', async () => {
  const workspace = await stack.newWorkspace();
  const page = await open(stack.url, await seedPerson(stack, { workspace: workspace.id }));
  const steps = section(page, 'First steps');
  await see(steps, 'A paper account is the safe way to start');
  await expectUsable(page, 'first-steps-none');

  const hook = await createHook(workspace, { targets: [await workspace.paperAccount()] });
  await follow(steps, 'Build a message');
  await page.waitForURL(`**/hooks/${hook.id}/builder`);
  await hook.run(BUY);
  await page.goBack();
  await see(steps, 'Send the first alert: done');
  await expectUsable(page, 'first-steps');
  await act(steps, 'Hide');
  await steps.waitFor({ state: 'detached' });
  await page.close();
});

it('adds a channel once, shows what its test found, and saves it with no topic', async () => {
  const { owner, channels } = await listening(stack);
  const receiver = await recorder({ answer: () => [receiver.calls.length === 1 ? 500 : 200, {}] });
  const page = await open(`${stack.url}/app/settings/notifications`, owner);
  const dialog = await act(page, 'Add channel', {
    Name: 'Pager',
    'Send by': 'email',
    'E-mail address': 'a@example.com',
  });
  await see(dialog, 'Cannot be e-mail until');
  await fill(dialog, { 'Send by': 'webhook', URL: 'example.com' });
  await press(dialog, 'Add channel');
  await see(dialog, 'Must start with https://');
  await expectUsable(page, 'channel-refused');
  await fill(dialog, { URL: receiver.url });
  await dialog.locator('[type=submit]').dblclick();
  await see(dialog, 'Signing secret');
  await page.keyboard.press('Escape');
  await see(page, 'Not tried yet');
  expect(await channels()).toHaveLength(1);

  for (const [answer, status] of [
    ['It answered HTTP 500', 'Failing'],
    ['The test was sent', 'Working'],
  ]) {
    await dialog.waitFor({ state: 'detached' });
    await see(await act(page, 'Send a test'), answer);
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
    await see(page, status);
    await expectUsable(page, `channels-${status.toLowerCase()}`);
  }

  await press(page, 'Edit');
  for (const box of await dialog.getByRole('checkbox').all()) await box.uncheck();
  await press(dialog, 'Save');
  await eventually(async () => expect(await channels()).toMatchObject([{ name: 'Pager', topics: [] }]));

  const summaries = async () => (await channels()).map(({ daily_summary }) => daily_summary);
  expect(await summaries()).toEqual([null]);
  await dialog.waitFor({ state: 'detached' });
  await press(page, 'Edit');
  await dialog.getByRole('switch', { name: 'Daily summary' }).check({ force: true });
  await dialog.getByRole('textbox', { name: /^At/ }).fill('9:30 pm');
  await fill(dialog, { 'Time zone': 'Europe/Prague' });
  await expectUsable(page, 'channel-summary');
  await press(dialog, 'Save');
  await see(page, 'A summary each day at 21:30 (Europe/Prague)');
  await dialog.waitFor({ state: 'detached' });
  await press(page, 'Edit');
  await dialog.getByRole('switch', { name: 'Daily summary' }).uncheck({ force: true });
  await press(dialog, 'Save');
  await eventually(async () => expect(await summaries()).toEqual([null]));
  await page.close();
});
