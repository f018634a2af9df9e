import { expect, it } from 'vitest';
import { connect, hold, openPosition, spyOnTerminal, trading, until } from '../../../test/host/harness.js';
import { TerminalFailure } from '../../protocol/failure.js';

const NOTHING = { figures: false, lists: false, deals: false, symbols: [] };
const EVERYTHING = { figures: true, lists: true, deals: true, symbols: ['EURUSD'] };

const changesOf = ({ heard }) => heard.filter(({ method }) => method === 'change').map(({ params }) => params);
const partOf = (gateway, part: string) => changesOf(gateway).flatMap((change) => change[part] ?? []);
const setBid = (gateway, bid: number) => gateway.call('paperPrice', { symbol: 'EURUSD', quote: { bid, ask: bid } });

async function following(parts) {
  const gateway = await trading();
  await setBid(gateway, 1.1);
  await openPosition(gateway);
  await gateway.call('follow', { ...NOTHING, ...parts });
  return gateway;
}

it('pushes the present state before it answers, without the deals that were there', async () => {
  const gateway = await following(EVERYTHING);
  expect(Object.assign({}, ...changesOf(gateway))).toMatchObject({
    figures: { info: { balance: 1e5, equity: 1e5 } },
    lists: { orders: [], positions: [{ volume: 0.1 }] },
    quotes: [{ symbol: 'EURUSD', tick: { bid: 1.1 }, spec: { digits: 5 } }],
    dealsBegin: true,
  });
  expect(partOf(gateway, 'deals')).toEqual([]);
});

it('pushes each later price, figure and deal once, in numbered changes', async () => {
  const gateway = await following(EVERYTHING);
  await setBid(gateway, 1.101);
  await until(() => partOf(gateway, 'figures').at(-1).info.equity === 100_010);
  const tickets = [(await gateway.send()).result.deal, (await gateway.send()).result.deal];
  await until(() => partOf(gateway, 'lists').at(-1).positions.length === 3 && partOf(gateway, 'deals').length >= 2);

  expect(partOf(gateway, 'deals').map(({ ticket }) => ticket)).toEqual(tickets);
  expect(partOf(gateway, 'quotes').map(({ tick, spec }) => [tick.bid, spec?.name])).toEqual([
    [1.1, 'EURUSD'],
    [1.101, undefined],
  ]);
  expect(changesOf(gateway).map(({ number }) => number)).toEqual(changesOf(gateway).map((_, index) => index + 1));
});

it('gives each gateway only what it follows, until it stops', async () => {
  const gateway = await following({ symbols: ['EURUSD', 'NO SUCH'] });
  const other = await connect(gateway.host);
  await other.call('follow', { ...NOTHING, figures: true });
  await gateway.call('unfollow');
  await setBid(gateway, 1.101);
  await until(() => partOf(other, 'figures').length === 2);
  await gateway.call('ping');

  expect(changesOf(gateway)).toEqual([{ account: expect.any(String), number: 1, quotes: [expect.anything()] }]);
  expect(partOf(other, 'quotes')).toEqual([]);
});

it('reads nothing for a gateway that has gone', async () => {
  const gateway = await following({ lists: true });
  const other = await connect(gateway.host);
  await other.call('follow', { ...NOTHING, deals: true });
  gateway.socket.terminate();
  await other.call('ping');
  const orders = spyOnTerminal('orders');
  await other.call('paperTransfer', { kind: 'balance', amount: 5 });
  await until(() => partOf(other, 'deals').length === 1);
  expect(orders).not.toHaveBeenCalled();
});

it('pushes prices while the history hangs, and the deal afterwards', async () => {
  const gateway = await following(EVERYTHING);
  const history = hold('historyDeals');
  await gateway.call('paperTransfer', { kind: 'balance', amount: 5 });
  await history.reached();
  await setBid(gateway, 1.2);
  await until(() => partOf(gateway, 'quotes').length === 2);
  expect(partOf(gateway, 'deals')).toEqual([]);
  history.release();
  await until(() => partOf(gateway, 'deals').length === 1);
});

it('reads again by itself after a read has failed, and never pushes an empty list in its place', async () => {
  const gateway = await following({ lists: true });
  await gateway.fault('read_none', { count: 3 });
  await gateway.call('paperManual', { trade: { action: 'open', symbol: 'EURUSD', type: 'buy', volume: 0.1 } });
  await until(() => partOf(gateway, 'lists').length > 1);
  expect(partOf(gateway, 'lists').map(({ positions }) => positions.length)).toEqual([1, 2]);
});

it('pushes what happened while the terminal was away, once it is back', async () => {
  const gateway = await following(EVERYTHING);
  await gateway.fault('link_down');
  await gateway.untilStatus('disconnected');
  await gateway.call('paperTransfer', { kind: 'balance', amount: 5 });
  await gateway.fault(null);
  await until(() => partOf(gateway, 'figures').at(-1).info.balance === 100_005 && partOf(gateway, 'deals').length > 0);
  expect(partOf(gateway, 'deals')).toMatchObject([{ profit: 5 }]);
});

it('withdraws a price that it can no longer read, and pushes it again once it can', async () => {
  const gateway = await following({ symbols: ['EURUSD'] });
  const tick = spyOnTerminal('tick').mockRejectedValue(new TerminalFailure('terminal_error', 'The read failed.'));
  await setBid(gateway, 1.101);
  await until(() => partOf(gateway, 'unpriced').includes('EURUSD'));
  tick.mockRestore();
  await until(() => partOf(gateway, 'quotes').at(-1).tick.bid === 1.101);
});
