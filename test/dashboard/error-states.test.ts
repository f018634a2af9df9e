/** Every page after things have gone wrong. None may show an id, a tool's name or a field's path. */
import { describe, expect, it } from 'vitest';
import { newId } from '../../dist/platform/ids.js';
import { BUY } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { apiClient, bodyOf, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { act, expectPlainWords, expectUsable, follow, jargonOn, press, section, see, useBrowser } from './browser.js';

const stack = await useStack({ env: { COMPETITIONS: true, RATE_LIMIT_PER_MINUTE: 1e6 } });
const open = await useBrowser();
const owner = await seedPerson(stack, { operator: true });
const page = await open(stack.url, owner);

const leaver = await seedPerson(stack, { role: 'admin' });
const robot = await keyOf(leaver, { name: 'Robot' });
const account = await stack.paperAccount({ name: 'Funded' });
await bodyOf(account.put('/limits', { max_lots_per_order: 1, daily_loss: { percent: 5 } }));
const refused = async (order) => (await account.as(robot.key).placeOrder({ ...BUY, sl: 1.09, ...order })).body.request;
const requests = [await refused({ volume: 2 }), await refused({ volume: 0.015 })];
const tooLarge = { symbol: 'EURUSD', side: 'buy', lots: 2, sl: { pips: 30 } };
const { instruction } = (await apiClient(stack.url, robot.key).post('/v1/trades', tooLarge)).body;
await bodyOf(
  account.as(robot.key).post('/triggers', {
    when: { at: new Date(Date.now() + 1000) },
    then: { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 2, sl: { pips: 30 }, break_even: {} },
  }),
);
await bodyOf(account.as(robot.key).post('/triggers', { when: { profit_below: -500 }, then: { action: 'close_all' } }));

const hook = await createHook(stack, { name: 'Breakout', targets: [account], notify: true });
const OPEN = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1, sl: { pips: 30 } };
const alerts = [];
for (const change of [{ symbol: 'NOSUCH' }, { lots: 5 }, { sl: { price: 2 } }, { break_even: { after: 'soon' } }])
  alerts.push((await hook.run({ ...OPEN, ...change })).id);

const leader = await stack.paperAccount({ name: 'My own' });
const followers = [{ account: account.id, sizing: { mode: 'lots' } }];
const copier = await bodyOf(leaver.post('/v1/copiers', { name: 'Mirror', leader: leader.id, followers }));
await leader.manual({ action: 'open', symbol: 'EURUSD', type: 'buy', volume: 2, sl: 1.09 });
const [trade] = (await bodyOf(stack.api.get('/v1/trades'))).items;

function pagesOf({ account, hook, copier, alerts, requests, instruction, key, trade }) {
  return [
    ...['', '/risk', '/triggers', '/history', '/limits', '/symbol-maps', '/terminal', '/paper'].map(
      (tab) => `accounts/${account}${tab}`,
    ),
    ...requests.map((request) => `requests/${account}/${request}`),
    `approve/${account}/${requests[0]}`,
    `instructions/${instruction}`,
    ...['', '/builder', '/alerts', '/lanes', '/settings'].map((tab) => `hooks/${hook}${tab}`),
    ...alerts.map((alert) => `hooks/${hook}/alerts/${alert}`),
    ...['', '/log', '/followers', '/settings'].map((tab) => `copiers/${copier}${tab}`),
    `settings/trades/${key}`,
    `performance/trades/${trade}`,
  ];
}
const SETTINGS = [
  '',
  '/keys',
  '/notifications',
  '/operator-keys',
  '/members',
  '/hosts',
  '/tasks',
  '/audit',
  '/profile',
];
const PERFORMANCE = ['performance', 'performance/trades', 'performance/execution'];
const LISTS = [
  '.',
  'activity',
  'requests',
  'hooks',
  'copiers',
  'copiers/new',
  ...PERFORMANCE,
  'news',
  'competitions',
  ...SETTINGS.map((tab) => `settings${tab}`),
];
const OURS = pagesOf({
  account: account.id,
  hook: hook.id,
  copier: copier.id,
  alerts,
  requests,
  instruction,
  key: robot.id,
  trade: trade.id,
});

/** `text`, if given, must be on each page. */
async function walk(paths: string[], text?: string | RegExp) {
  for (const path of paths) {
    await page.goto(path);
    await (text ? see(page.getByRole('main'), text) : page.getByRole('main').getByRole('heading').first().waitFor());
    await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
    await expectPlainWords(page, path);
  }
}

it('finds jargon where there is some', async () => {
  await page.getByRole('heading', { level: 1 }).waitFor();
  const JARGON = [hook.id, 'list_broker_symbols', 'daily_loss', 'shortName', '/v1/'];
  await page.evaluate((text) => document.body.append(text), JARGON.join(' '));
  expect(await jargonOn(page)).toEqual(JARGON);
});

it('names a copier that failed, and leads from an alert that failed to its cure', async () => {
  await page.goto('.');
  await see(section(page, 'Needs attention'), 'Breakout');
  await section(page, 'Needs attention').getByRole('link', { name: 'The copier "Mirror"' }).waitFor();
  await expectUsable(page, 'failed-alert');
  await press(page, 'Show all 6');
  await follow(section(page, 'Needs attention'), 'Map the symbol');
  await expect.poll(() => page.getByLabel('Name in alerts').inputValue()).toBe('NOSUCH');
});

it("puts the gateway's refusal of a field at that field", async () => {
  await page.goto('hooks');
  const dialog = await act(page, 'Create hook', { Name: 'x'.repeat(81) });
  const name = dialog.getByLabel('Name', { exact: true });
  await dialog.locator('input[aria-invalid=true]:focus').and(name).waitFor();
  await see(dialog, /^Must have at most 80 characters\.$/);
  await name.fill('Short');
  await dialog.getByText('Must have').waitFor({ state: 'detached' });
});

describe('every page is in plain words', () => {
  it('after refused orders and alerts', () => walk([...LISTS.slice(0, 3), ...OURS]));

  it('when the link is cut', async () => {
    await page.route(/\/v1\/(?!me$)/, (route) => route.abort());
    await walk([...LISTS.filter((path) => !/profile$/.test(path)), OURS[0], `hooks/${hook.id}`], 'does not answer');
    await page.unrouteAll();
  });

  it('for what never existed', async () => {
    const [account, hook, copier, alert, request, key] = ['acc', 'hk', 'cpr', 'alr', 'req', 'key'].map((prefix) =>
      newId(prefix),
    );
    const paths = pagesOf({
      account,
      hook,
      copier,
      alerts: [alert],
      requests: [request],
      instruction: newId('ins'),
      key,
      trade: newId('trd'),
    });
    await walk(
      [
        ...paths.filter((path) => /^(requests|approve)|[0-9a-z]{26}$/.test(path) && !path.startsWith('settings')),
        'competitions/none',
      ],
      /no such|No competition/,
    );
  });

  it('once the account is killed and stopped, the hook deleted and the member removed', async () => {
    await bodyOf(leaver.post(`/v1/accounts/${account.id}/kill-switch`, {}));
    await bodyOf(owner.post(`/v1/accounts/${account.id}/stop`));
    await bodyOf(owner.delete(`/v1/hooks/${hook.id}`));
    await bodyOf(owner.delete(`/v1/workspaces/${stack.workspace}/members/${leaver.email}`));
    await walk([...LISTS, ...OURS]);
    await walk([`requests/${account.id}/${requests[0]}`, `settings/trades/${robot.id}`], 'Robot');
    await walk(['settings/audit'], leaver.email);
  });

  it('once the account is removed too', async () => {
    await bodyOf(owner.delete(`/v1/accounts/${account.id}`));
    await walk(['.', 'requests', `copiers/${copier.id}`, `copiers/${copier.id}/log`, `settings/trades/${robot.id}`]);
    await walk([`hooks/${hook.id}/alerts/${alerts[0]}`, 'settings/audit'], 'Funded');
    await walk(
      PERFORMANCE.map((path) => `${path}?account=${account.id}`),
      'has been removed',
    );
  });
});
