import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { BUY, BUY_LIMIT } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { apiClient, bodyOf, eventually, useStack } from '../support/index.js';
import { PASSWORD, seedPerson } from '../support/people.mjs';
import { act, expectUsable, fill, follow, press, section, see, useBrowser } from './browser.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const stack = await useStack();
const open = await useBrowser();
const owner = await seedPerson(stack, { operator: true });

const account = await stack.paperAccount({ name: 'Swing trades' });
await bodyOf(account.placeOrder({ ...BUY, sl: 1.09, tp: 1.12, comment: '=1+1' }));
await bodyOf(account.placeOrder(BUY_LIMIT));
await account.close((await bodyOf(account.placeOrder({ ...BUY, type: 'sell' }))).result.position);
await bodyOf(account.put('/symbol-maps/FIBER', { to: 'EURUSD' }));
const hook = await createHook(stack, { name: MARKUP, targets: [account], notify: true });
const alert = await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.2, sl: { pips: 30 } });
await hook.fire(MARKUP);

const HOUR_MS = 3_600_000;
const samples = [10_000, 10_040, 9980, 10_110].map((equity, index) => [
  account.id,
  3600,
  new Date(Date.now() - (9 - index) * HOUR_MS),
  10_000,
  equity,
]);
await stack.sql('INSERT INTO equity_samples (account_id, step_s, begins_at, balance, equity) VALUES ?', [samples]);

await bodyOf(
  owner.post(`/v1/workspaces/${stack.workspace}/channels`, {
    name: 'Pager',
    kind: 'webhook',
    url: 'http://127.0.0.1:1/',
    topics: ['approval'],
  }),
);
await bodyOf(owner.post('/v1/operator-keys', { name: 'Watchman', scopes: ['admin:read'], password: PASSWORD }));

const tomorrow = new Date(Date.now() + 24 * HOUR_MS).toISOString();
await bodyOf(
  owner.post(`/v1/workspaces/${stack.workspace}/news/events`, { time: tomorrow, currency: 'NZD', title: MARKUP }),
);

const troubled = await stack.paperAccount({ name: 'Scalper' });
await troubled.inject('comment_blank');
await troubled.inject('timeout_executed');
const { request: unknown } = await bodyOf(troubled.placeOrder(BUY));
await eventually(async () => expect((await bodyOf(troubled.get(`/requests/${unknown}`))).candidates).toHaveLength(1));

const PAGES = {
  overview: ['.', 'Outcome needs your check'],
  trade: [`accounts/${account.id}`, /^1\.05000$/],
  history: [`accounts/${account.id}/history`, 'Lightweight Charts'],
  'no-limits': [`accounts/${account.id}/limits`, 'at any hour'],
  'symbol-maps': [`accounts/${account.id}/symbol-maps`, 'FIBER'],
  terminal: [`accounts/${account.id}/terminal`, 'hedging'],
  activity: ['activity', 'Bought 0.2 EURUSD'],
  requests: ['requests', 'buy 0.1 EURUSD'],
  request: [`requests/${troubled.id}/${unknown}`, /^candidate$/],
  hooks: ['hooks', MARKUP],
  targets: [`hooks/${hook.id}`, 'Swing trades'],
  builder: [`hooks/${hook.id}/builder`, '"action"'],
  alerts: [`hooks/${hook.id}/alerts`, 'Buy EURUSD'],
  alert: [`hooks/${hook.id}/alerts/${alert.id}`, 'Request 1'],
  lanes: [`hooks/${hook.id}/lanes`, '1 position'],
  news: ['news', MARKUP],
  'ai-apps': ['settings', 'claude mcp add'],
};
const MANAGING_PAGES = {
  paper: [`accounts/${troubled.id}/paper`, 'The broker drops comments'],
  keys: ['settings/keys', 'View, trade and manage'],
  members: ['settings/members', stack.owner],
  hosts: ['settings/hosts', 'reachable'],
  tasks: ['settings/tasks', 'Deleting expired OAuth records'],
  audit: ['settings/audit', 'created the hook'],
  notifications: ['settings/notifications', 'Send a test'],
  'operator-keys': ['settings/operator-keys', 'View health'],
  profile: ['settings/profile', 'Your workspaces'],
};

describe('each page', async () => {
  const page = await open(stack.url, owner);
  it.each(Object.entries({ ...PAGES, ...MANAGING_PAGES }))(
    '%s shows its data, fits a phone and passes axe',
    async (name, [path, text]) => {
      await page.goto(path);
      await see(page.getByRole('main'), text);
      await expectUsable(page, name);
    },
  );
});

it('asks for the time zone of an uploaded calendar that has none', async () => {
  const page = await open(`${stack.url}/app/news`, owner);
  await see(page, 'Out of date');
  await press(page, 'Upload calendar');
  const dialog = page.getByRole('dialog');
  const rows = [new Date().toISOString(), tomorrow].map((day) => `${day.slice(0, 10)};23:30;CHF;High;Rates`);
  const buffer = Buffer.from(['Date;Time;Currency;Impact;Event', ...rows].join('\r\n'));
  await dialog.getByLabel('File', { exact: true }).setInputFiles({ name: 'week.csv', mimeType: 'text/csv', buffer });
  await press(dialog, 'Upload');
  await see(dialog, /Is needed to read ".* 23:30" at line 2/);
  await expectUsable(page, 'news-upload');
  await fill(dialog, { "The file's time zone": 'UTC' });
  await press(dialog, 'Upload');
  await see(dialog, '2 events added');
  await page.getByText('Out of date').waitFor({ state: 'detached' });
  const { events } = await bodyOf(stack.api.get('/v1/news?currency=CHF'));
  expect(events.at(-1).time).toBe(`${tomorrow.slice(0, 10)}T23:30:00.000Z`);
  await page.close();
});

it('lets in a member by invitation, who is offered nothing that changes anything', async () => {
  const inviting = await open(`${stack.url}/app/settings/members`, owner);
  const invitation = await act(inviting, 'Invite', { 'E-mail address': 'reader@example.com' });
  const page = await open(await invitation.locator('pre').innerText());
  await inviting.close();
  await fill(page, { 'New password': PASSWORD });
  await press(page, 'Continue');
  await see(page, 'Swing trades');

  const offered = new Set();
  for (const [path, text] of Object.values(PAGES)) {
    await page.goto(path);
    await see(page.getByRole('main'), text);
    for (const label of await page.getByRole('button').allInnerTexts()) offered.add(label);
  }
  const OF_THE_BUILDERS_DRAFT = ['Add a partial profit', 'Start over'];
  expect([...offered].sort()).toEqual(
    ['Copy', 'Dark theme', 'Export CSV', 'Sign out', ...OF_THE_BUILDERS_DRAFT].sort(),
  );
  await page.close();
});

it('exports deals in which a formula stays text and a loss stays a number', async () => {
  const page = await open(`${stack.url}/app/accounts/${account.id}/history`, owner);
  await page.route('**/history/deals?*', async (route) => {
    const deals = await (await route.fetch()).json();
    // A broker can write anything here. Ours start with Fillgate's tag.
    await route.fulfill({ json: deals.map((deal) => ({ ...deal, comment: '=HYPERLINK("x"),1' })) });
  });
  await page.reload();
  await see(page, 'HYPERLINK');
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export CSV')]);
  const csv = readFileSync(await download.path(), 'utf8');
  expect(csv).toContain(`,"'=HYPERLINK(""x""),1"\n`);
  expect(csv).toContain(',0.1,1.1001,-1,');
  await page.close();
});

it('settles an unknown request by hand, from the overview', async () => {
  const page = await open(stack.url, owner);
  await follow(
    section(page, 'Needs attention').getByRole('listitem').filter({ hasText: 'Scalper' }),
    'See the request',
  );
  await see(await act(page, 'Settle by hand', { 'How you know': 'Seen in the terminal' }), 'This is needed');
  await fill(page.getByRole('dialog'), { Outcome: 'executed' });
  await press(page, 'Settle');
  expect(await troubled.settled(unknown)).toMatchObject({ state: 'executed', settlement: 'operator' });
  await page.close();
});

it('makes and revokes a key, edits a target, and stops and starts a terminal', async () => {
  const page = await open(`${stack.url}/app/settings/keys`, owner);
  const made = await act(page, 'Create key', { Name: 'Robot' });
  const robot = apiClient(stack.url, await made.locator('pre').first().innerText());
  expect((await bodyOf(robot.get('/v1/identity'))).scopes).toMatchObject({ read: true, trade: false });
  await page.keyboard.press('Escape');
  await act(page.getByRole('row', { name: 'Robot' }), 'Revoke');
  await see(page, 'revoked');
  expect((await robot.get('/v1/identity')).status).toBe(401);

  await page.goto(`hooks/${hook.id}`);
  await act(section(page, 'Targets'), 'Edit', { Multiplier: '0,5', 'Only these symbols': 'EURUSD; XAUUSD,' });
  await see(page, 'multiplier 0.5');
  expect((await bodyOf(hook.get())).targets[0].settings).toEqual({ multiplier: 0.5, symbols: ['EURUSD', 'XAUUSD'] });
  await page.goto(`hooks/${hook.id}/settings`);
  await fill(page, { Name: 'Renamed' });
  await press(page, 'Save');
  await page.getByRole('heading', { name: 'Renamed' }).waitFor();

  await page.goto(`accounts/${troubled.id}/terminal`);
  await act(page, 'Stop');
  await see(page, 'Not connected: stopped');
  await act(page, 'Start');
  await page.getByText('Not connected').waitFor({ state: 'detached' });
  await page.close();
});

it('is served with a policy that allows no inline script and no frame', async () => {
  const { headers } = await apiClient(stack.url).get('/app/hooks');
  expect(headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self'; .*frame-ancestors 'none'$/,
  );
  expect(headers['content-security-policy']).not.toContain('unsafe');
  expect((await apiClient(stack.url).get('/app/assets/gone.js')).status).toBe(404);
});
