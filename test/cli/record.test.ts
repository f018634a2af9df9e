/** The commands that read the trade record, and the one that sets a daily summary. */
import { expect, it } from 'vitest';
import { bodyOf, useStack } from '../support/index.js';
import { seedPerson } from '../support/people.mjs';
import { run } from './operator.js';

const stack = await useStack();
const cli = (line: string) => run(stack, line);
const squeezed = ({ stdout }) => stdout.replace(/ +/g, ' ');

const main = await stack.paperAccount({ name: 'My Main', commission_per_lot: 7 });
const euros = await stack.paperAccount({ name: 'Euros', currency: 'EUR' });
await euros.manual({ action: 'open', symbol: 'EURUSD', type: 'sell', volume: 0.1 });
const [{ name: maker }] = await stack.sql('SELECT name FROM api_keys');
const words = { symbol: 'EURUSD', side: 'buy', lots: 1, sl: { price: 1.0981 }, tag: 'trend', note: 'Higher low' };
await bodyOf(stack.api.post('/v1/trades', { accounts: [main.id], ...words }, { key: 'a' }));
await main.setPrice('EURUSD', 1.098, 1.0981);

it('lists trades by a typed name, shows one, and adds a note to it', async () => {
  const { json } = await cli(
    `trades list mymain --strategy ${maker.replaceAll(' ', '')}(TREND) --from yesterday --json`,
  );
  expect(json.items).toMatchObject([{ net: -217, ending: 'stop_loss' }]);
  const [{ id }] = json.items;
  expect(squeezed(await cli('trades list')).split('\n')).toEqual([
    'ENDED (UTC) ACCOUNT TRADE STRATEGY NET R ENDING ID',
    expect.stringContaining('open Euros sell 0.1 EURUSD By hand 0.00 EUR - - trd_'),
    expect.stringContaining(`My Main buy 1 EURUSD ${maker} (trend) -217.00 USD -1.09 Stop loss ${id}`),
    '',
  ]);

  expect((await cli(`trades note ${id} Too early`)).stdout).toBe('The note was added to buy 1 EURUSD on My Main.\n');
  const shown = squeezed(await cli(`trades show ${id}`));
  for (const part of ['Reason Higher low', 'First risk 200.00 USD', '10 points worse than the level', ': Too early'])
    expect(shown).toContain(part);
  expect(shown).not.toMatch(/[a-z]+_[0-9a-z]{26}/);
});

it('shows performance and execution with each currency apart', async () => {
  const performance = squeezed(await cli('performance --by Symbol'));
  expect(performance).toContain('USD, paper money: My Main\nNet -217.00 USD\n');
  expect(performance).toContain('EUR, paper money: Euros\nNet 0.00 EUR\n');
  expect(performance).toContain('EURUSD -217.00 USD 1 0% -217.00 USD -1.09 0 217.00 USD');
  expect(squeezed(await cli('execution'))).toMatch(/^Against the level 1 worse and 0 better of 1.*cost 10.00 USD$/m);
});

it.each([
  ['trades show 12345', '`fillgate trades list` shows them'],
  ['performance --source robot', '--source must be'],
  ['performance --strategy trend', '(trend)"'],
])('refuses `%s`, and says why', async (line, cause) => {
  expect(await cli(line)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
});

it("turns a channel's daily summary on and off", async () => {
  const channel = { name: 'Pager', kind: 'webhook', url: 'http://127.0.0.1:1/', topics: ['approval'] };
  await bodyOf((await seedPerson(stack)).post(`/v1/workspaces/${stack.workspace}/channels`, channel));
  expect((await cli('channels summary pager 10pm')).stderr).toBe('--time-zone is required.');
  const on = await cli('channels summary pager 10pm --time-zone prague');
  expect(on.stdout).toBe('Pager gets a summary each day at 22:00 Europe/Prague.\n');
  expect((await cli('channels summary pager OFF --json')).json.daily_summary).toBeNull();
});
