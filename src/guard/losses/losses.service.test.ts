import { expect, it } from 'vitest';
import { TerminalFailure } from '../../protocol/failure.js';
import { MAX_HISTORY_RECORDS } from '../../protocol/methods.js';
import { BookedAccount, DAY_MS, INITIAL } from './account.fixture.js';
import { Losses } from './losses.service.js';

const LIMITS = { ...INITIAL, max_drawdown: { percent: 10 } };

/** A deposit and then charges of a cent, spread evenly over some days that ended three days ago. */
function measuredWith(count: number, days: number) {
  const account = new BookedAccount(new Date(Date.now() - (days + 3) * DAY_MS).toISOString());
  while (account.deals.length < count)
    account.transfer(-0.01, 'charge').wait(Math.floor((days * DAY_MS) / count) - 1000);
  const between = ({ fromS, toS = Infinity }) => {
    const deals = account.deals.filter(({ time_msc }) => time_msc >= fromS * 1000 && time_msc < (toS + 1) * 1000);
    if (deals.length > MAX_HISTORY_RECORDS) throw new TerminalFailure('range_too_large', 'Too many.');
    return deals;
  };
  const terminal = {
    clock: { offsetS: 0 },
    brokerS: (atMs: number) => Math.floor(atMs / 1000),
    historyFrom: async (_, fromS: number) => between({ fromS }),
    call: async (method: string, { query }) =>
      method === 'historyDeals' ? between(query) : { report: { info: account.funds }, positions: [] }[method],
  };
  return new Losses(undefined, { terminalOf: () => terminal }).gaugesUnder({ lossRecord: null }, LIMITS, account.funds);
}

it('starts from a history of as many deals as it may read', async () => {
  expect(await measuredWith(MAX_HISTORY_RECORDS, 30)).toMatchObject({
    gauges: { max_drawdown: { breach_floor: 90_000, used: 499.99 } },
    fault: undefined,
  });
});

it.each([
  ['in one read', 2],
  ['over several', 30],
])('refuses one deal more %s, and still watches the floor', async (_, days) => {
  expect(await measuredWith(MAX_HISTORY_RECORDS + 1, days)).toMatchObject({
    gauges: { max_drawdown: { breach_floor: 90_000 } },
    fault: expect.stringContaining('too many deals'),
  });
});
