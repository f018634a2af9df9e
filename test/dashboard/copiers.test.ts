/** A trader with an account of their own and four funded ones, from the first copier to its deletion. */
import { expect, it } from 'vitest';
import { bodyOf, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useStack({ env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const open = await useBrowser();
const page = await open(stack.url, await seedPerson(stack));
const dialog = page.getByRole('dialog');

const own = await stack.paperAccount({ name: 'My own', balance: 10_000 });
const BALANCES = { Alpha: 50_000, Bravo: 100_000, Charlie: 25_000, Delta: 10_000 };
const funded = [];
for (const [name, balance] of Object.entries(BALANCES)) funded.push(await stack.paperAccount({ name, balance }));
const [alpha, bravo, , delta] = funded;
await bodyOf(bravo.put('/limits', { max_lots_per_order: 1 }));

const buy = (volume: number) => own.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume, sl: 1.09 });
const lotsOf = async (account) => (await account.positions()).map(({ volume }) => volume);
const expectLots = (lots: number[][]) => expect.poll(() => Promise.all(funded.map(lotsOf))).toEqual(lots);
const theCopier = async () => (await bodyOf(stack.api.get('/v1/copiers')))[0];

it('makes a copier from a worked example, and asks to confirm where a firm forbids copying', async () => {
  await page.goto(`accounts/${delta.id}/limits`);
  await press(page, /^Conduct/);
  await fill(page, { 'The firm forbids copying trades to this account': true });
  await press(section(page, 'Copying'), 'Save');
  await see(section(page, 'Copying'), /^Saved$/);

  await follow(page, 'Copiers');
  await follow(page, 'Create copier');
  // An account that was ticked before it became the leader does not follow.
  await fill(page, { Name: 'Funded', 'My own': true, Leader: 'My own' });
  await fill(page, { Alpha: true, Bravo: true, Charlie: true, Delta: true, Multiplier: '0,5' });
  await see(page, 'Alpha buys 2.5 lots (its equity is 50,000.00 USD).');
  await page.getByText('More settings').click();
  await fill(page, { 'Age limit, in seconds': '999999' });
  await page.getByText('More settings').click();
  await press(page, 'Start copying');
  await page.getByLabel('Age limit, in seconds').and(page.locator('[aria-invalid=true]')).waitFor();
  await fill(page, { 'Age limit, in seconds': '60' });
  await expectUsable(page, 'new-copier');
  await press(page, 'Start copying');

  await see(page, 'Nothing is opened on Delta until you confirm it.');
  expect(await theCopier()).toMatchObject({ max_age_s: 60, followers: { length: 4 } });
});

it('shows where followers differ and why, and brings them into line after a preview', async () => {
  await buy(0.4);
  await expectLots([[1], [], [0.5], []]);
  await see(section(page, 'Alpha'), 'In line');
  await see(section(page, 'Bravo'), 'Differs');
  await expectUsable(page, 'copier');

  await press(page, 'Review and confirm');
  await dialog.getByLabel('Delta').check();
  await expectUsable(page, 'copier-confirm');
  await press(dialog, 'Confirm');
  await press(section(page, 'Delta'), 'Bring into line');
  await see(dialog, /0\.2 /);
  await expectUsable(page, 'copier-preview');
  expect(await lotsOf(delta)).toEqual([]);
  await press(dialog, 'Send 1 order');
  await expectLots([[1], [], [0.5], [0.2]]);

  await follow(dialog, 'See the log');
  await press(page, 'Show copies');
  await see(page.getByRole('row', { name: /^Alpha/ }), /^[\d.]+ m?s$/);
  await see(page.getByRole('row', { name: /^Bravo/ }), 'Refused');
  await expectUsable(page, 'copier-log');
});

it('leads from a copy and from its request to the copier', async () => {
  await follow(page, 'Alpha');
  await see(page, 'A copier: Funded');
  await page.goto(`accounts/${alpha.id}`);
  await see(page, 'Follows My own in the copier Funded.');
  await follow(section(page, 'Positions'), 'Funded');
  await section(page, 'Leader: My own').waitFor();
});

it('offers a member nothing to press', async () => {
  const member = await open(stack.url, await seedPerson(stack, { role: 'member' }));
  const { id } = await theCopier();
  for (const [tab, text] of Object.entries({ '': 'Differs', '/followers': 'Alpha', '/settings': 'Only an owner' })) {
    await member.goto(`copiers/${id}${tab}`);
    await see(member, text);
    expect(await member.getByRole('main').getByRole('button', { disabled: false }).allInnerTexts()).toEqual([]);
  }
  await member.close();
});

it('changes, pauses and removes followers, and deletes the copier', async () => {
  await page.goto(`copiers/${(await theCopier()).id}/followers`);
  const row = (name: string) => page.getByRole('row', { name: new RegExp(`^${name}`) });
  await act(row('Bravo'), 'Edit', { 'Size of each copy': 'A fixed size', 'Lots for each entry': '0.3' });
  await see(row('Bravo'), '0.3 lots for each entry');
  await act(row('Delta'), 'Pause');
  await see(row('Delta'), 'Paused');
  await press(row('Charlie'), 'Remove');
  await dialog.getByLabel('Leave them open').check();
  await expectUsable(page, 'copier-remove');
  await press(dialog, 'Remove');
  await row('Charlie').waitFor({ state: 'detached' });
  await act(page, 'Add follower', { 'Size of each copy': 'The same lots as the leader' });
  await see(row('Charlie'), 'The same lots as the leader');
  await buy(0.1);
  await expectLots([[1, 0.25], [0.3], [0.5, 0.1], [0.2]]);

  await follow(page.getByRole('main'), 'Settings');
  await act(page, 'Pause copier');
  await see(page, 'It opens nothing. Its copies still close');
  await act(page, 'Resume copier');
  await see(page, /^Active$/);
  await fill(page, { 'Limit on a price move': 'In pips', 'Largest move, pips': '5', "The leader's side": 'Only buys' });
  await press(page, 'Save');
  await expect.poll(theCopier).toMatchObject({ max_move: { unit: 'pips', value: 5 }, filters: { side: 'buy' } });
  await expectUsable(page, 'copier-settings');
  await act(page, 'Delete', { 'Close them now': true });
  await expectLots([[], [], [0.5], []]);
  expect(await lotsOf(own)).toEqual([0.4, 0.1]);
});
