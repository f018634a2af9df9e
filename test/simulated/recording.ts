/** What the tests of the trade record share. */
import { expect, vi } from 'vitest';
import { PaperTerminal } from '../../dist/host/paper/paper-terminal.js';
import { bodyOf, eventually } from '../support/simulated/index.js';

export function recordOn(stack) {
  const read = (path: string, query: object, api = stack.api) => bodyOf(api.get(path).query(query));
  const pageOf = (account, query = {}) => read('/v1/trades', { account: account.id, ...query });

  /** For a record that should lack nothing. */
  async function tradesOf(account, query = {}) {
    const { items, gaps } = await pageOf(account, query);
    expect(gaps).toBeUndefined();
    return items;
  }

  return {
    read,
    pageOf,
    tradesOf,
    detailOf: ({ id }) => read(`/v1/trades/${id}`, {}),
    performanceOf: (account, query = {}) => read('/v1/performance', { account: account.id, ...query }),
    untilTrades: (account, shape: object[], timeoutMs = 30_000) =>
      eventually(async () => expect(await tradesOf(account)).toMatchObject(shape), { timeoutMs }),
    /** Reads the database, since a question would make the record catch up. */
    untilRecorded: (account, count: number, timeoutMs = 30_000) =>
      eventually(
        async () =>
          expect(await stack.sql('SELECT id FROM trades WHERE account_id = ?', [account.id])).toHaveLength(count),
        { timeoutMs },
      ),
  };
}

/** The account's terminal, for what a real broker does and the paper broker's controls do not offer. */
export async function terminalOf(account) {
  const asked = vi.spyOn(PaperTerminal.prototype, 'paperState');
  await account.sends();
  const [terminal] = asked.mock.contexts;
  asked.mockRestore();
  return terminal;
}

/** Writes deals into the broker's books, each `agoS` seconds in the past, and returns them. */
export function book(terminal, deals: object[]) {
  const { books, nowMsc } = terminal.broker.peek();
  const blank = { order: '0', symbol: 'EURUSD', entry: 'in', reason: 'client', volume: 1, price: 1.1, magic: '0' };
  const amounts = { profit: 0, commission: 0, swap: 0, fee: 0, comment: '' };
  const booked = deals.map(({ agoS = 0, ...fields }) => {
    const deal = { ticket: books.newDealTicket(), time_msc: nowMsc - agoS * 1000, ...blank, ...amounts, ...fields };
    books.post('deal', deal);
    return deal;
  });
  terminal.broker.advance();
  return booked;
}

/** The two deals of a trade with this result. */
export const pastTrade = (position: number, profit: number, agoS: number) => [
  { position_id: String(position), type: 'buy', agoS },
  { position_id: String(position), type: 'sell', entry: 'out', profit, agoS },
];

/** Passes each answer of the terminal's history through `change`, until the spy is restored. */
export function rewriteHistory(terminal, change: (deals) => object[]) {
  const original = PaperTerminal.prototype.historyDeals.bind(terminal);
  return vi.spyOn(terminal, 'historyDeals').mockImplementation(async (query) => change(await original(query)));
}
