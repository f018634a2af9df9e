/** The tests share one clock, and each goes on from the day on which the one before it ended. */
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { SummaryWriter } from '../../dist/notifications/daily/summary-writer.js';
import { Database } from '../../dist/platform/database/database.js';
import { Table } from '../../dist/platform/database/table.js';
import { listening, recorder } from '../notifications/listening.js';
import { seedPerson } from '../support/people.mjs';
import { startRecorder } from '../support/servers.mjs';
import { bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { close, moveTo, open } from './copying.js';

const telegram = await startRecorder({ answer: () => [200, { ok: true }] });
// Prague's clocks go forward in the night to Sunday 26 March.
const stack = await useSimulatedStack({
  at: '2051-03-22T10:00:00Z',
  env: { ALLOW_PRIVATE_ADDRESSES: '127.0.0.1/32', TELEGRAM_API_URL: telegram.url },
});

const { workspace, owner, base, add, account: main } = await listening(stack);
const receiver = { status: 200, ...(await startRecorder({ answer: () => [receiver.status, {}] })) };
afterAll(() => Promise.all([telegram.stop(), receiver.stop()]));
const AT_TEN = { time: '10 pm', time_zone: 'prague' };
const webhook = await add({ kind: 'webhook', url: receiver.url, topics: [], daily_summary: AT_TEN });

const summaries = () => receiver.calls.map(({ text }) => JSON.parse(text).data[0]);
const periods = () => summaries().map(({ summary }) => `${summary.from.slice(5, 16)} ${summary.until.slice(5, 16)}`);
const untilTold = (count: number) => eventually(() => expect(summaries()).toHaveLength(count), { timeoutMs: 60_000 });

/** A hand buys at 1.1001, and sells `pips` higher. */
async function trade(account, lots: number, pips: number) {
  await moveTo([account], 1.1);
  const position = await open(account, lots);
  await moveTo([account], Number((1.1001 + pips / 1e4).toFixed(5)));
  await close(account, position);
}

it("tells the day's results once to each channel that asked, with each currency apart", async () => {
  expect(webhook.daily_summary).toEqual({
    time: '22:00',
    time_zone: 'Europe/Prague',
    next_at: '2051-03-22T21:00:00.000Z',
  });
  const silent = await recorder();
  const plain = await add({ kind: 'webhook', url: silent.url, topics: ['approval'] });
  const chat = await add({ kind: 'telegram', bot_token: '1:a', chat_id: 7, topics: ['approval'] });
  expect([plain.daily_summary, chat.daily_summary]).toEqual([null, null]);
  await bodyOf(owner.patch(`${base}/${chat.id}`, { daily_summary: AT_TEN }));
  const second = await workspace.paperAccount({ name: '<b>list_trades</b>', commission_per_lot: 7 });
  const euros = await workspace.paperAccount({ name: 'Euros', currency: 'EUR' });
  await trade(await stack.paperAccount({ name: "Another's" }), 1, 5);

  await trade(main, 1, 20);
  await trade(main, 0.5, -10);
  await trade(second, 1, 3);
  await trade(euros, 1, 0);
  await moveTo([main], 1.1);
  const words = { accounts: [main.id], symbol: 'EURUSD', side: 'sell', lots: 0.2, tag: 'swing' };
  await bodyOf(workspace.api.post('/v1/trades', words, { key: 'swing' }));
  const worker = await stack.addGateway('worker');
  await stack.time.skipTo('2051-03-22T21:00:01Z');
  // This one belongs to the next day, although the summary is written after it.
  await trade(main, 1, 1);
  await moveTo([main], 1.1);
  await stack.time.skipTo('2051-03-22T21:01:00Z');
  await untilTold(1);
  await eventually(() => expect(telegram.calls).toHaveLength(1));

  const { text, parse_mode } = JSON.parse(telegram.calls[0].text);
  expect(parse_mode).toBeUndefined();
  expect(text.split('\n')).toEqual([
    'Summary from Tue 21 Mar, 22:00 to Wed 22 Mar, 22:00 (Europe/Prague)',
    '',
    'Paper money: +173.00 USD, 3 trades (2 won, 1 lost)',
    'By account:',
    '- Main: +150.00 USD, 2 trades (1 won, 1 lost)',
    '- <b>list_trades</b>: +23.00 USD, 1 trade (1 won, 0 lost)',
    'By strategy:',
    '- By hand: +173.00 USD, 3 trades (2 won, 1 lost)',
    'Best trade: +200.00 USD, long 1 EURUSD on Main, By hand',
    'Worst trade: -50.00 USD, long 0.5 EURUSD on Main, By hand',
    'Open now: 1 trade, at -2.00 USD',
    '- Main: short 0.2 EURUSD',
    '',
    'Paper money: 0.00 EUR, 1 trade (0 won, 0 lost)',
    'By account:',
    '- Euros: 0.00 EUR, 1 trade (0 won, 0 lost)',
    'By strategy:',
    '- By hand: 0.00 EUR, 1 trade (0 won, 0 lost)',
    'The trade: 0.00 EUR, long 1 EURUSD on Euros, By hand',
    'Nothing is open.',
  ]);
  expect(summaries()).toMatchObject([{ type: 'daily_summary', message: text, summary: { complete: true } }]);
  expect(silent.calls).toEqual([]);
  expect(await bodyOf(workspace.api.get('/v1/notices'))).toMatchObject({ items: [] });

  await worker.stop();
  await close(main, (await main.positions())[0].ticket);
  await stack.sql('DELETE FROM channels WHERE id = ?', [chat.id]);
});

it('loses no day to a failure while it is stored, and repeats a message only under the same id', async () => {
  const insertAll = Table.prototype.insertAll;
  let failures = 0;
  const spy = vi.spyOn(Table.prototype, 'insertAll').mockImplementation(function (rows, ...rest) {
    if (rows[0]?.summary && failures++ === 0) throw new Error('Cut short');
    return insertAll.call(this, rows, ...rest);
  });
  onTestFinished(() => spy.mockRestore());
  receiver.status = 500;
  await stack.time.skipTo('2051-03-23T21:01:00Z');
  await untilTold(2);
  receiver.status = 200;
  await untilTold(3);

  expect(failures).toBe(2);
  const [, failed, retried] = receiver.calls;
  expect([retried.headers['webhook-id'], retried.text]).toEqual([failed.headers['webhook-id'], failed.text]);
  expect(summaries()[2].summary.totals).toEqual([
    { currency: 'USD', money: 'paper', net: 8, trades: 2, wins: 1, losses: 1 },
  ]);
  receiver.calls.splice(1, 1);
});

it('covers the days of an outage in one summary, across a change of the clocks, though two workers write it', async () => {
  // As when a leader that was paused goes on beside the one that took over.
  const { write } = SummaryWriter.prototype;
  const spy = vi.spyOn(SummaryWriter.prototype, 'write').mockImplementation(function (...args) {
    return Promise.all([write.apply(this, args), write.apply(this, args)]);
  });
  onTestFinished(() => spy.mockRestore());
  await trade(main, 1, 4);
  await stack.gateway.stop();
  await stack.time.skipTo('2051-03-27T08:00:00Z');
  await stack.gateway.start();
  await untilTold(3);
  await stack.time.sleep(6000);
  expect(summaries()).toHaveLength(3);
  expect(summaries()[2].summary).toMatchObject({ complete: true, totals: [{ net: 40, trades: 1 }] });
});

it('says in a line that nothing was traded, and asks MySQL nothing until the day ends', async () => {
  await stack.time.sleep(35_000);
  const spy = vi.spyOn(Database.prototype, 'repository');
  await stack.time.sleep(35_000);
  expect(spy.mock.calls.map(([{ name }]) => name)).toContain('Notice');
  expect(spy.mock.calls.map(([{ name }]) => name)).not.toContain('Channel');
  spy.mockRestore();

  await stack.time.skipTo('2051-03-27T20:01:00Z');
  await untilTold(4);
  expect(summaries()[3].message.split('\n\n')[1]).toBe('No trades, and nothing is open.');
});

it('waits a while for a terminal that is away, and then says that trades may be missing', async () => {
  await main.inject('link_down');
  await stack.time.skipTo('2051-03-28T20:01:00Z');
  await stack.time.sleep(20_000);
  expect(summaries()).toHaveLength(4);
  await stack.time.skipTo('2051-03-28T20:05:00Z');
  await untilTold(5);
  expect(summaries()[4].summary.complete).toBe(false);
  expect(summaries()[4].message.split('\n\n').slice(1)).toEqual([
    'The terminal of "Main" cannot be read, so its latest trades may be missing.',
    'No trades are on record.',
  ]);
  await main.clearFaults();
});

it('goes on from the last summary when its time is moved, and sends none once it is off', async () => {
  // A session does not outlast these days.
  const signIn = () => seedPerson(stack, { workspace: workspace.id });
  const set = async (daily_summary) => bodyOf((await signIn()).patch(`${base}/${webhook.id}`, { daily_summary }));
  await set({ time: '18:30', time_zone: 'America/New_York' });
  await stack.time.skipTo('2051-03-28T22:31:00Z');
  await untilTold(6);
  await set(null);
  await stack.time.skipTo('2051-03-29T22:36:00Z');
  await stack.time.sleep(20_000);
  expect(periods()).toEqual([
    '03-21T21:00 03-22T21:00',
    '03-22T21:00 03-23T21:00',
    '03-23T21:00 03-26T20:00',
    '03-26T20:00 03-27T20:00',
    '03-27T20:00 03-28T20:00',
    '03-28T20:00 03-28T22:30',
  ]);
});
