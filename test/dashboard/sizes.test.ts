/** The pages of a whole workspace, with nothing in it and with 30 accounts whose names are long. */
import { afterAll, describe, expect, it } from 'vitest';
import { BUY } from '../api/samples.js';
import { createHook } from '../hooks/hook-client.mjs';
import { bodyOf, useStack } from '../support/index.js';
import { keyOf, seedPerson } from '../support/people.mjs';
import { expectUsable, press, useBrowser } from './browser.js';

const stack = await useStack({ env: { COMPETITIONS: true, RATE_LIMIT_PER_MINUTE: 1e6 } });
const open = await useBrowser();
const LISTS = [
  '.',
  'performance',
  'requests',
  'hooks',
  'copiers',
  'competitions',
  'settings',
  'settings/keys',
  'settings/notifications',
  'settings/audit',
];

function walk(size: string, page, paths: Record<string, string>) {
  it.each(Object.entries(paths))('%s is usable', async (name, path) => {
    await page.goto(path);
    await expectUsable(page, `${size}-${name}`);
  });
}
const named = (paths: string[]) =>
  Object.fromEntries(paths.map((path) => [path === '.' ? 'overview' : path.replace('settings/', ''), path]));

describe('with no account', async () => {
  const page = await open(stack.url, await seedPerson(stack, { workspace: (await stack.newWorkspace()).id }));
  walk('none', page, named([...LISTS, 'connect']));
  afterAll(() => page.close());
});

describe('with 30 accounts', async () => {
  const owner = await seedPerson(stack);
  const accounts = [];
  for (let number = 1; number <= 30; number++) {
    const name = number % 7 === 1 ? `${number}-${'FundedChallenge'.toUpperCase().repeat(4)}` : `Challenge ${number}`;
    const account = await stack.paperAccount({ name });
    if (number % 2 === 1)
      await bodyOf(account.put('/limits', { daily_loss: { percent: 5 }, max_drawdown: { percent: 10 } }));
    if (number % 3 !== 0) await bodyOf(account.placeOrder({ ...BUY, sl: 1.09 }));
    accounts.push(account);
  }
  const robot = await keyOf(owner, { name: 'Robot', accounts: accounts.map(({ id }) => id) });
  await bodyOf(accounts[0].as(robot.key).placeOrder({ ...BUY, sl: 1.09, tp: 1.11 }));
  const hook = await createHook(stack, { name: 'Breakout', targets: accounts, notify: true });
  const alert = await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1 });
  const followers = accounts.slice(1, 21).map(({ id }) => ({ account: id }));
  const copying = {
    name: 'FundedChallenge'.toUpperCase().repeat(4),
    leader: accounts[0].id,
    followers,
    copy_open: true,
  };
  const copier = await bodyOf(stack.api.post('/v1/copiers', copying));
  const [trade] = (await bodyOf(stack.api.get(`/v1/trades?account=${accounts[7].id}`))).items;
  const page = await open(stack.url, owner);

  walk('thirty', page, {
    ...named(LISTS),
    trade: `accounts/${accounts[0].id}`,
    limits: `accounts/${accounts[0].id}/limits`,
    targets: `hooks/${hook.id}`,
    alerts: `hooks/${hook.id}/alerts`,
    alert: `hooks/${hook.id}/alerts/${alert.id}`,
    lanes: `hooks/${hook.id}/lanes`,
    copier: `copiers/${copier.id}`,
    followers: `copiers/${copier.id}/followers`,
    trades: `settings/trades/${robot.id}`,
    'trade-list': `performance/trades?account=${accounts[0].id}&account=${accounts[7].id}`,
    execution: 'performance/execution',
    'one-trade': `performance/trades/${trade.id}`,
  });

  it('offers every one of them for a new key', async () => {
    await page.goto('settings/keys');
    await press(page, 'Create key');
    await page.getByLabel('Only some accounts').check();
    await expect
      .poll(() =>
        page
          .getByRole('dialog')
          .getByRole('checkbox', { name: /challenge/i })
          .count(),
      )
      .toBe(30);
    await expectUsable(page, 'thirty-new-key');
  });
});
