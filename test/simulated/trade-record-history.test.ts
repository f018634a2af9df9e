/** The record against a history that is long, late, changed, trimmed or out of reach. It is right, or it says why not. */
import { expect, it, onTestFinished, vi } from 'vitest';
import { RemoteTerminal } from '../../dist/terminal/remote-terminal.js';
import { untilConnected } from '../promises/trading.js';
import { Clock, apiClient, bodyOf, eventually, useSimulatedStack } from '../support/simulated/index.js';
import { close, copyingOn, moveTo, open } from './copying.js';
import { book, pastTrade, recordOn, rewriteHistory, terminalOf } from './recording.js';

const stack = await useSimulatedStack({ env: { RATE_LIMIT_PER_MINUTE: 1e6 } });
const { account: newAccount } = copyingOn(stack);
const { read, pageOf, tradesOf, performanceOf, untilTrades, untilRecorded } = recordOn(stack);

const DAY_S = 86_400;
/** Longer than all of the searches take together. */
const SEARCHED_MS = 90_000;
const reasonsOf = ({ gaps = [] }) => gaps.map(({ reason }) => reason);
const wholeReads = (spy) => spy.mock.calls.filter(([{ fromS }]) => fromS === 0).length;

/** As on the day when Fillgate first meets it. */
async function unrecordedAccount(settings = {}) {
  const account = await newAccount(settings);
  const terminal = await terminalOf(account);
  await tradesOf(account);
  for (const table of ['account_records', 'fills', 'result_days'])
    await stack.sql(`DELETE FROM ${table} WHERE account_id = ?`, [account.id]);
  return { account, terminal };
}

/** Trades an hour apart that make 1, 2, 3 and so on. */
const pastTrades = (count: number) =>
  Array.from({ length: count }, (_, nth) => pastTrade(nth + 1, nth + 1, (count - nth) * 3600)).flat();

it('back-fills several pages unasked, with a trade that spans them and a second that is fuller than a page', async () => {
  const { account, terminal } = await unrecordedAccount();
  const [opening, closing] = pastTrade(999, -7, 0);
  const burst = Array.from({ length: 110 }, (_, nth) => pastTrade(500 + nth, 0, 1800)).flat();
  book(terminal, [{ ...opening, agoS: 20 * DAY_S }, ...pastTrades(150), ...burst, closing]);
  await untilRecorded(account, 261);
  // 1 + 2 + … + 150 = 11,325.
  expect(await bodyOf(account.get('/performance'))).toMatchObject({ net: 11_318, trades: 261, transfers: 100_000 });
});

it("values an old trade at its own day's exchange rate, though its end is on a later page", async () => {
  const { account, terminal } = await unrecordedAccount({ prices: { USDJPY: [150, 150.01], EURJPY: [165, 165.02] } });
  const yen = { symbol: 'EURJPY', position_id: '999' };
  const [{ time_msc }] = book(terminal, [
    { ...yen, type: 'buy', order: '999', price: 120, agoS: 20 * DAY_S },
    ...pastTrades(110),
    { ...yen, type: 'sell', entry: 'out', price: 122, profit: 2000 },
  ]);
  const order = { ticket: '999', position_id: '999', type: 'buy', sl: 119, time_done_msc: time_msc };
  terminal.broker.peek().books.historyOrders.add(order);
  // 200,000 yen made 2,000 dollars, so the 100,000 at risk were 1,000.
  expect(await tradesOf(account, { symbol: 'EURJPY' })).toMatchObject([{ first_risk: 1000, r: 2 }]);
});

it('records each deal once while three processes read at once', async () => {
  const others = [await stack.addGateway('api'), await stack.addGateway()];
  onTestFinished(() => Promise.all(others.map((other) => other.stop())));
  const { account, terminal } = await unrecordedAccount();
  await stack.ready();
  book(terminal, pastTrades(250));
  await stack.time.sleep(1100);
  const ask = ({ url }) => read('/v1/performance', { account: account.id }, apiClient(url, stack.key));

  await eventually(async () => {
    const whole = (await Promise.all([stack, ...others].map(ask))).filter(({ gaps }) => !gaps);
    expect(whole).toHaveLength(3);
  });
  for (const node of others) expect(await ask(node)).toMatchObject({ net: 31_375, trades: 250 });
});

it('does not take a history that is still empty after a login for an account without trades', async () => {
  const { account, terminal } = await unrecordedAccount();
  const history = rewriteHistory(terminal, () => []);
  book(terminal, pastTrades(3));
  expect(await account.get('/performance')).toMatchObject({ status: 503, body: { error: 'engine_busy' } });
  for (let asked = 0; asked < 5; asked++) expect(reasonsOf(await pageOf(account))).toHaveLength(1);
  history.mockRestore();
  await untilTrades(account, [{ net: 3 }, { net: 2 }, { net: 1 }]);
});

it('waits a moment for a deal that lags behind its position, and says so if it lags longer', async () => {
  const account = await newAccount();
  const buyWithLag = async (ms: number) => {
    await account.inject('lag_deals', { ms });
    await bodyOf(account.placeOrder({ symbol: 'EURUSD', type: 'buy', volume: 1 }));
  };
  await buyWithLag(1500);
  expect(await tradesOf(account)).toHaveLength(1);

  const history = rewriteHistory(await terminalOf(account), (deals) => deals);
  await buyWithLag(30_000);
  for (let asked = 0; asked < 8; asked++) expect(reasonsOf(await pageOf(account))).toHaveLength(1);
  expect((await pageOf(account)).gaps[0].message).toMatch(/does not explain which of its positions are open/);
  expect(wholeReads(history)).toBe(0);
  await untilTrades(account, [{ source: { kind: 'rest' } }, {}], 60_000);
});

it.each([
  ['minutes', 600],
  ['weeks', 20 * DAY_S],
])('finds deals that arrive %s late, unasked', async (_, agoS) => {
  const account = await newAccount();
  await open(account, 1);
  await untilRecorded(account, 1);
  book(await terminalOf(account), pastTrade(1, 25, agoS));
  await untilRecorded(account, 2, SEARCHED_MS);
  expect(await performanceOf(account)).toMatchObject({ net: 25, trades: 1 });
});

it('gives a charge to its trade, though it came before the trade did', async () => {
  const account = await newAccount();
  const terminal = await terminalOf(account);
  const history = rewriteHistory(terminal, (deals) => deals.filter(({ type }) => type !== 'buy'));
  const position = await open(account, 1);
  book(terminal, [{ type: 'commission', position_id: String(position), volume: 0, profit: -7 }]);
  expect(await performanceOf(account)).toMatchObject({ net: -7, by_symbol: [] });
  history.mockRestore();
  await untilTrades(account, [{ fee: -7, net: -7 }]);
});

it('follows a broker that changes a deal or cancels it, and keeps the notes', async () => {
  const account = await newAccount();
  const terminal = await terminalOf(account);
  const [, repriced, ...cancelled] = book(terminal, [...pastTrade(1, 25, 0), ...pastTrade(2, 40, 0)]);
  const [, { id }] = await tradesOf(account);
  await bodyOf(stack.api.post(`/v1/trades/${id}/notes`, { text: 'Disputed' }));
  await stack.time.sleep(10_000);
  await account.transfer({ amount: 1 });
  await tradesOf(account);

  repriced.profit = 30;
  for (const deal of cancelled) Object.assign(deal, { type: `${deal.type}_canceled`, profit: 0 });
  terminal.broker.peek().books.balance += 5 - 40;
  await untilRecorded(account, 1, 2 * SEARCHED_MS);
  expect(await read(`/v1/trades/${id}`, {})).toMatchObject({ net: 30, notes: [{ text: 'Disputed' }] });
  expect(await bodyOf(account.get('/performance'))).toMatchObject({ net: 30, trades: 1, dealt_lots: 2 });
});

it("corrects a trade's times once the broker's clock is known, and keeps its id", async () => {
  const { account } = await unrecordedAccount();
  const { get } = Object.getOwnPropertyDescriptor(RemoteTerminal.prototype, 'clock');
  let clock = null;
  const measured = vi.spyOn(RemoteTerminal.prototype, 'clock', 'get').mockImplementation(function () {
    return this.account === account.id ? clock : get.call(this);
  });
  onTestFinished(() => measured.mockRestore());
  await close(account, await open(account, 1));
  const [assumed] = await tradesOf(account);
  // Most brokers are two hours ahead in winter.
  expect(Math.abs(Date.parse(assumed.closed_at) - Clock.nowMs())).toBeLessThan(5000);

  clock = { offsetS: 14 * 3600 };
  await account.transfer({ amount: 1 });
  const closedAt = new Date(Date.parse(assumed.closed_at) - 12 * 3_600_000).toISOString();
  expect(await tradesOf(account)).toMatchObject([{ id: assumed.id, closed_at: closedAt }]);
  expect((await performanceOf(account)).by_day).toMatchObject([{ day: closedAt.slice(0, 10), net: -10 }]);
});

it('says what a trimmed history does not explain, and searches all of it only once', async () => {
  const { account, terminal } = await unrecordedAccount();
  const deals = book(terminal, [...pastTrade(1, 25, 9 * DAY_S), ...pastTrade(2, 40, 8 * DAY_S)]);
  const history = rewriteHistory(terminal, (all) => all.filter((deal) => !deals.slice(0, 3).includes(deal)));
  // Trading goes on meanwhile.
  for (let passedMs = 0; passedMs < SEARCHED_MS; passedMs += 9000) {
    await account.transfer({ amount: 1 });
    await stack.time.sleep(9000);
  }
  const page = await pageOf(account);
  expect(page.items).toMatchObject([{ net: 40, incomplete: true, entry_price: null, r: null }]);
  expect(page.gaps).toMatchObject([{ reason: 'unexplained', message: expect.stringMatching(/explain 25 USD of/) }]);
  // The back-fill, and the search.
  expect(wholeReads(history)).toBe(2);

  await bodyOf(account.post('/stop'));
  await bodyOf(account.post('/start'));
  await untilConnected(account);
  const restarted = rewriteHistory(await terminalOf(account), (all) =>
    all.filter((deal) => !deals.slice(0, 3).includes(deal)),
  );
  restarted.mockClear();
  await stack.time.sleep(SEARCHED_MS);
  expect([restarted.mock.calls.length > 0, wholeReads(restarted)]).toEqual([true, 0]);
  expect(await bodyOf(account.get('/performance'))).toMatchObject({ net: 40, gaps: [{ reason: 'unexplained' }] });
});

it('finds nothing amiss where a bonus is booked into the balance', async () => {
  const account = await newAccount();
  const { books } = (await terminalOf(account)).broker.peek();
  await account.transfer({ kind: 'bonus', amount: 500 });
  expect(await tradesOf(account)).toEqual([]);
  Object.assign(books, { balance: books.balance + 500, credit: 0 });
  await open(account, 1);
  expect(await tradesOf(account)).toHaveLength(1);
});

it('answers from the record while the terminal is away, and catches up when it is back', async () => {
  const account = await newAccount();
  await close(account, await open(account, 1));
  await open(account, 1, { sl: 1.099 });
  await tradesOf(account);
  await account.inject('link_down', { ms: 20_000 });
  await moveTo([account], 1.099);

  expect(await performanceOf(account)).toMatchObject({ net: -10, open_profit: null, gaps: [{ reason: 'offline' }] });
  expect((await account.get('/performance')).body.error).toBe('account_not_connected');
  await untilTrades(account, [{ ending: 'stop_loss', net: -110 }, { net: -10 }], 60_000);
});

it("never gives one account's performance without its open profit", async () => {
  const account = await newAccount();
  await stack.time.sleep(5000);
  await tradesOf(account);
  await account.inject('read_none', { count: 3 });
  expect((await account.get('/performance')).body.error).toBe('terminal_error');
});
