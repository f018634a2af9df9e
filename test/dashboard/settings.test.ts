import { expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { VS_CODE_REGISTRATION } from '../oauth/real-metadata.js';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { keyOf, PASSWORD, seedConnection, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const stack = await useStack();
const open = await useBrowser();
const owner = await seedPerson(stack, { operator: true });
const admin = await seedPerson(stack, { role: 'admin' });
const workspace = `/v1/workspaces/${stack.workspace}`;
const account = await stack.paperAccount({ name: 'Swing trades of the London desk' });
const robot = await keyOf(admin, { name: 'Robot', accounts: [account.id], budget: { max_lots_per_order: 0.5 } });
const page = await open(stack.url, owner);
const dialog = page.getByRole('dialog');

/** The text that a screen reader gives with the field, once the field is marked as wrong. */
async function problemAt(place, label: string) {
  const field = place.getByLabel(label, { exact: true }).and(place.locator('[aria-invalid=true]'));
  return field.evaluate((input) =>
    input
      .getAttribute('aria-describedby')
      .split(' ')
      .map((id) => document.getElementById(id)?.textContent)
      .join(' '),
  );
}

it('tells a fill from a refusal in the audit log, and keeps its filter and page over Back', async () => {
  await bodyOf(account.as(robot.key).placeOrder(BUY));
  await bodyOf(account.put('/limits', { max_lots_per_order: 0.2 }));
  for (let tries = 0; tries < 25; tries++)
    await account
      .as(robot.key)
      .placeOrder({ ...BUY, volume: 0.3 })
      .expect(422);
  await bodyOf(account.put('/limits', { max_lots_per_order: 0.2, max_total_lots: 5, daily_loss: { percent: 3 } }));
  await page.goto('settings/audit');
  await see(page.getByRole('listitem').filter({ hasText: 'The key "Robot" tried to buy 0.3 lots' }), 'Refused');
  await expectUsable(page, 'audit-log');

  await fill(page, { About: 'trades', By: robot.id });
  await page.getByText('set the limits').first().waitFor({ state: 'detached' });
  await press(page, 'Next');
  const filled = page.getByRole('listitem').filter({ hasText: 'The key "Robot" bought 0.1 lots of EURUSD at 1.1001' });
  await see(filled, 'Done');
  await follow(filled, 'See the request');
  await page.waitForURL('**/requests/**');
  await page.goBack();
  await see(page, 'Page 2');
  expect(await page.getByRole('listitem').count()).toBe(1);
  expect(await page.getByLabel('About').inputValue()).toBe('trades');

  await fill(page, { About: 'hooks' });
  await see(page, 'Nothing on record matches');
  await bodyOf(owner.patch('/v1/hosts/paper', { location: 'Slough' }));
  await page.goto('settings/audit');
  await fill(page, { In: 'gateway' });
  await see(page, `${owner.email} changed the host "paper"`);
  await expectUsable(page, 'audit-log-of-the-gateway');
});

it("shows a key's holder and what it can do now, and drops that holder's invitation", async () => {
  await seedConnection(stack, admin);
  await keyOf(admin, { name: 'W'.repeat(80) });
  await bodyOf(admin.post(`${workspace}/invitations`, { email: 'friend@example.com', role: 'member' }));
  await page.goto('settings/members');
  await see(section(page, 'Open invitations'), 'friend@example.com');
  await expectUsable(page, 'members-and-invitations');
  await act(page.getByRole('row', { name: admin.email }), 'Change role', { Role: 'member' });
  await see(page, 'Nobody is invited');
  await act(page, 'Invite', { 'E-mail address': admin.email });
  expect(await problemAt(dialog, 'E-mail address')).toContain('a member already');

  await page.goto('settings');
  await see(page.getByRole('row', { name: 'Test app' }), 'It cannot trade or manage');
  await expectUsable(page, 'connected-apps');
  await page.goto('settings/keys');
  const row = page.getByRole('row', { name: 'Robot' });
  for (const text of [
    admin.email,
    /^View/,
    'It cannot trade or manage',
    'Only Swing trades of the London desk · at most 0.5 lots',
  ])
    await see(row, text);
  await expectUsable(page, 'narrowed-key');
  const [card, revoke] = [section(page, 'API keys'), row.getByRole('button', { name: 'Revoke' })];
  const rightOf = async (place) => place.boundingBox().then(({ x, width }) => x + width);
  expect(await rightOf(revoke)).toBeLessThan(await rightOf(card));
  await follow(row, 'Robot');
  await section(page, 'Trades of Robot').getByRole('row').first().waitFor({ state: 'attached' });
  await expectUsable(page, 'trades-of-a-key');
});

it('makes one key of a double tap on a slow link, and empties its budget', async () => {
  await page.goto('settings/keys');
  await act(page, 'Create key', { Name: 'Twin', 'Trade, and use the kill switch': true, 'Entries per day': '0' });
  expect(await problemAt(dialog, 'Entries per day')).toContain('at least 1');
  await expectUsable(page, 'new-key');

  let letThrough;
  const held = new Promise<void>((resolve) => (letThrough = resolve));
  await page.route('**/v1/keys', (route) => held.then(() => route.continue()));
  await fill(dialog, { 'Entries per day': '3' });
  await dialog.getByRole('switch', { name: 'Only some accounts' }).check();
  await press(dialog, 'Create key');
  await see(dialog, 'This is needed');
  await dialog.getByRole('checkbox', { name: 'Swing trades' }).check();
  await dialog.locator('[type=submit]').dblclick();
  await dialog.locator('[type=submit][data-loading]').waitFor();
  await dialog.getByLabel('Name').press('Enter');
  letThrough();
  await see(dialog, 'Copy it now');
  await page.keyboard.press('Escape');
  const twins = async () => (await bodyOf(owner.get('/v1/keys'))).filter(({ name }) => name === 'Twin');
  expect(await twins()).toMatchObject([{ accounts: [account.id], budget: { max_entries_per_day: 3 } }]);
  await dialog.waitFor({ state: 'detached' });
  const twin = page.getByRole('row', { name: 'Twin' });
  await act(twin, 'Budget', { 'Entries per day': '', 'Most at risk': '250' });
  expect(await problemAt(dialog, 'Currency of these amounts')).toContain('required');
  await fill(dialog, { 'Currency of these amounts': 'eur' });
  await press(dialog, 'Save');
  await see(twin, 'at most 250 EUR at risk');
  await dialog.waitFor({ state: 'detached' });
  await act(twin, 'Budget', { 'Most at risk': '' });
  await eventually(async () => expect(await twins()).toMatchObject([{ budget: null }]));
});

it("empties a host's location and capacity, and undoes no change made meanwhile", async () => {
  const host = async () => (await bodyOf(owner.get('/v1/hosts')))[0];
  const path = `/v1/hosts/${(await host()).id}`;
  await bodyOf(owner.patch(path, { location: 'London', capacity: 4 }));
  expect(await bodyOf(owner.patch(path, { location: null }))).toMatchObject({ location: 'London' });
  await page.goto('settings/hosts');
  await press(page, 'Edit');
  await fill(dialog, { Location: '', 'Most MT5 accounts': '' });
  await bodyOf(owner.patch(path, { draining: true }));
  await press(dialog, 'Save');
  await dialog.waitFor({ state: 'detached' });
  expect(await host()).toMatchObject({ location: null, capacity: null, draining: true });

  await act(page, 'Check');
  await dialog.locator('[type=submit]').waitFor({ state: 'detached' });
  await expectUsable(page, 'host-check');
  await page.reload();
  await act(page, 'Add host', { Name: 'Second', 'Pairing string': 'nonsense' });
  expect(await problemAt(dialog, 'Pairing string')).toContain('the whole string');
  await expectUsable(page, 'new-host');
});

it('offers at localhost the address at which an app can sign in, and asks for consent in plain words', async () => {
  const local = await open(`${stack.url.replace('127.0.0.1', 'localhost')}/app/settings`, owner);
  const address = await local.getByRole('group', { name: 'MCP address' }).locator('pre').innerText();
  await local.close();
  expect(address).toBe((await bodyOf(apiClient(stack.url).get('/.well-known/oauth-protected-resource/mcp'))).resource);

  const redirect_uri = `${stack.url}/health/live`;
  const registration = { ...VS_CODE_REGISTRATION, redirect_uris: [redirect_uri] };
  const { client_id } = await bodyOf(apiClient(stack.url).post('/oauth/register', registration));
  const pkce = { code_challenge_method: 'S256', code_challenge: 'a'.repeat(43) };
  const asked = new URLSearchParams({ client_id, redirect_uri, response_type: 'code', resource: address, ...pkce });
  await page.goto(`${stack.url}/oauth/authorize?${asked}`);
  await fill(page, { 'Trade, and use the kill switch': true, 'Lots per order': '0' });
  await press(page, 'Allow');
  expect(await problemAt(page, 'Lots per order')).toContain('above 0');
  await expectUsable(page, 'consent');
  await fill(page, { 'Lots per order': '2' });
  await press(page, 'Allow');
  await page.waitForURL(/health\/live\?.*code=/);
});

it("shows an operator's reset as a reset, with its errors at their fields", async () => {
  const { email } = await seedPerson(stack, { operator: true });
  const { hash } = new URL((await stack.cli('users', 'reset-password', email, '--json')).json.url);
  const reset = await open(`${stack.url}/app/welcome${hash}`);
  await see(reset, `Choose a new password for ${email}`);
  expect(await reset.getByLabel('E-mail address').count()).toBe(0);
  await fill(reset, { 'New password': 'short' });
  await press(reset, 'Continue');
  expect(await problemAt(reset, 'New password')).toContain('at least 12 characters');
  await expectUsable(reset, 'password-reset');
  await fill(reset, { 'New password': PASSWORD });
  await press(reset, 'Continue');
  await see(reset.getByRole('navigation', { name: 'Main' }), email);

  await reset.goto('settings/profile');
  const changing = await act(reset, 'Change password', { 'Your password': 'wrong', 'New password': PASSWORD });
  expect(await problemAt(changing, 'Your password')).toContain('The password is wrong');
  await reset.close();
});

it('says so when signing out fails, and finishes once the link is back', async () => {
  await page.goto('settings/profile');
  await page.route('**/v1/session', (route) => route.abort(), { times: 1 });
  await press(page, 'Sign out');
  await see(dialog, 'You are still signed in');
  await expectUsable(page, 'sign-out-failed');
  expect((await owner.get('/v1/me')).status).toBe(200);
  await press(dialog, 'Try again');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  expect((await owner.get('/v1/me')).status).toBe(401);
});
