/** The record of any history, held against the paper broker that made it. */
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { paperAccount, type TestAccount } from '../host/paper/paper.fixture.js';
import { positionProfit } from '../host/paper/valuation.js';
import { netOf } from '../trading/deals.js';
import { opposite } from '../trading/vocabulary.js';
import { performanceOf, TestRecord } from './record.fixture.js';

const DEPOSIT = 1_000_000;
const POINTS = { EURUSD: [110_000, 1e5], USDJPY: [150_000, 1e3] };

const cents = (amount: number) => Math.round(amount * 100) + 0;
const total = (amounts: number[]) => amounts.reduce((sum, amount) => sum + cents(amount), 0);
const signed = (side: string, lots: number) => cents(side === 'buy' ? lots : -lots);

const hundredths = fc.oneof(fc.constantFrom(10, 20), fc.integer({ min: 1, max: 300 }));
const money = fc.integer({ min: -5000, max: 5000 }).map((amount) => amount / 100);
const symbol = fc.constantFrom('EURUSD', 'EURUSD', 'USDJPY');
const step = (weight: number, kind: string, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), nth: fc.nat(20), ...fields }),
});
const steps = fc.oneof(
  step(9, 'trade', { symbol, type: fc.constantFrom('buy', 'sell'), hundredths, inParts: fc.boolean() }),
  step(3, 'close', { hundredths: fc.oneof(hundredths, fc.constant(Infinity)) }),
  step(2, 'closeBy'),
  step(4, 'move', { symbol, points: fc.integer({ min: -500, max: 500 }) }),
  step(2, 'wait', { hours: fc.integer({ min: 1, max: 40 }) }),
  step(1, 'reopen'),
  step(1, 'transfer', { type: fc.constantFrom('balance', 'credit', 'bonus', 'correction'), money }),
  step(1, 'charge', { type: fc.constantFrom('charge', 'interest', 'commission_daily'), money }),
  step(2, 'chargeOnPosition', { type: fc.constantFrom('dividend', 'commission'), money }),
);
const histories = fc.record({
  commission: fc.record({ in: fc.constantFrom(0, 3.5), out: fc.constantFrom(0, 3.5) }),
  run: fc.array(steps, { maxLength: 30, size: 'max' }),
});

/** The paper broker has no re-opening and no charge on a position, so those are written into its books. */
function book(account: TestAccount, fields: object): void {
  const { books, nowMsc } = account.terminal.broker.peek();
  const blank = { order: '0', entry: 'in', reason: 'other', volume: 0, price: 0, magic: '0', comment: '' };
  const amounts = { profit: 0, commission: 0, swap: 0, fee: 0 };
  books.post('deal', { ticket: books.newDealTicket(), time_msc: nowMsc, ...blank, ...amounts, ...fields });
}

/** Nor does it charge on the way out. */
function chargeExits(account: TestAccount, perLot: number): void {
  const { books } = account.terminal.broker.peek();
  const post = books.post.bind(books);
  books.post = (kind, value) => {
    if (kind !== 'deal' || value.entry === 'in' || value.reason === 'other') return post(kind, value);
    const held = [...books.positions.values()].find(({ identifier }) => identifier === value.position_id);
    const closed = Math.min(value.volume, held.volume);
    post(kind, { ...value, commission: (cents(value.commission) - cents(closed * perLot)) / 100 });
  };
}

const MOVES = {
  async trade(account, { symbol, type, hundredths, inParts, nth }) {
    if (inParts) account.inject('several_deals');
    await account.send({ symbol, type, volume: hundredths / 100, magic: String(nth % 3) });
  },
  close: (account, { hundredths }, held) =>
    held && account.close(held, { volume: Math.min(held.volume, hundredths / 100) }),
  async closeBy(account, _, held) {
    const by = held && (await account.terminal.positions(held.symbol)).find(({ type }) => type !== held.type);
    if (by) await account.send({ action: 'close_by', type: 'close_by', position: held.ticket, position_by: by.ticket });
  },
  move(account, { symbol, points }) {
    const [start, scale] = POINTS[symbol];
    account.hold(symbol, (start + points) / scale, (start + points + 10) / scale);
  },
  wait: (account, { hours }) => account.pass(hours * 3_600_000),
  reopen(account, _, held) {
    if (!held) return;
    const context = account.terminal.broker.peek();
    const { identifier: position_id, symbol, volume, type, price_current: price } = held;
    const position = context.books.positions.get(held.ticket);
    const profit = positionProfit(context, position, volume, price);
    book(account, { position_id, symbol, volume, price, type: opposite(type), entry: 'out', profit });
    book(account, { position_id, symbol, volume, price, type });
    context.books.post('position', { ...position, price_open: price });
  },
  transfer: (account, { type, money }) => account.terminal.transfer(type, type === 'balance' ? money : Math.abs(money)),
  charge: (account, { type, money }) => account.terminal.transfer(type, money),
  chargeOnPosition: (account, { type, money }, held) =>
    held && book(account, { position_id: held.identifier, symbol: held.symbol, type, profit: money }),
};

async function play(margin_mode: string, { commission, run }) {
  const costs = { commission_per_lot: commission.in, swap_long: -6.37, swap_short: 1.21 };
  const account = await paperAccount({ margin_mode, balance: DEPOSIT, ...costs });
  account.hold('USDJPY', 150, 150.01);
  chargeExits(account, commission.out);
  for (const move of run) {
    const positions = await account.terminal.positions();
    await MOVES[move.kind](account, move, positions[move.nth % positions.length]);
    account.pass(1000);
  }
  const { terminal } = account;
  const deals = await terminal.historyDeals({ fromS: 0, toS: 2 ** 32 });
  return { deals, positions: await terminal.positions(), ...(await terminal.account()) };
}

/** An id comes from the first fill that was seen, so it alone may depend on the order. */
function rowsOf({ trades, fills, days, booked }: TestRecord) {
  const nth = (id: string | null) => trades.findIndex((trade) => trade.id === id);
  return {
    trades: trades.map((trade) => ({ ...trade, id: undefined, place: trade.place.slice(0, 14) })),
    fills: fills.map((fill) => ({ ...fill, tradeId: nth(fill.tradeId) })),
    days,
    booked,
  };
}

function inBatches(deals, sizes: number[], overlap: number): TestRecord {
  const record = new TestRecord();
  for (let [from, nth] = [0, 0]; from < deals.length; nth++) {
    const to = from + sizes[nth % sizes.length];
    record.add(deals.slice(Math.max(0, from - overlap), to));
    from = to;
  }
  return record;
}

const batching = fc.record({
  sizes: fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength: 5 }),
  overlap: fc.nat(2),
  /** By how many places each deal is late. */
  delays: fc.array(fc.oneof(fc.constant(0), fc.nat(40)), { minLength: 7, maxLength: 30 }),
});

describe.each(['hedging', 'netting'])('any history of a %s account', (mode) => {
  it("adds up to the broker's balance, to the cent, and so does each breakdown", async () => {
    const seen = new Set<string | null>();
    const addsUp = fc.asyncProperty(histories, async (history) => {
      const { deals, positions, balance, credit } = await play(mode, history);
      const record = new TestRecord().add(deals);
      const [closed, open] = [true, false].map((ended) => record.trades.filter(({ closedAt }) => !!closedAt === ended));
      const netOfAll = (trades) => total(trades.map(({ figures }) => netOf(figures)));
      const loose = (effect) =>
        total(record.fills.filter((fill) => !fill.tradeId && fill.effect === effect).map(netOf));

      expect(netOfAll(closed) + netOfAll(open) + loose('charge') + loose('transfer')).toBe(total([balance, credit]));
      expect(record.booked).toBe(balance);
      expect(
        open.map(({ positionId, figures }) => [positionId, signed(figures.side, figures.openLots)]).sort(),
      ).toEqual(positions.map(({ identifier, type, volume }) => [identifier, signed(type, volume)]).sort());
      for (const { id, figures } of record.trades) {
        seen.add(figures.ending);
        expect(figures.incomplete).toBe(false);
        // Each pays for its own lots, but for the rounding of each deal's commission to the cent.
        const fills = record.fills.filter(({ tradeId }) => tradeId === id);
        const due = figures.lots * history.commission.in + (figures.lots - figures.openLots) * history.commission.out;
        expect(Math.abs(cents(due + figures.commission))).toBeLessThanOrEqual(2 * fills.length);
      }

      const report = performanceOf([record], { zone: 'Asia/Kathmandu' });
      expect(total([report.net, report.transfers])).toBe(total([balance, credit]));
      expect(cents(report.transfers)).toBe(loose('transfer'));
      expect(total([report.profit, report.commission, report.swap, report.fee])).toBe(cents(report.net));
      expect(report.wins).toBe(closed.filter(({ figures }) => netOf(figures) > 0).length);
      for (const list of ['by_source', 'by_strategy', 'by_symbol', 'by_hour', 'by_day']) {
        const ofAccount = list === 'by_day' ? 0 : loose('charge');
        expect(total(report[list].map(({ net }) => net)) + ofAccount).toBe(cents(report.net));
        expect(report[list].reduce((sum, { trades }) => sum + trades, 0)).toBe(closed.length);
      }
      for (const { net, curve } of report.by_strategy) expect(curve.at(-1).net).toBe(net);
    });
    await fc.assert(addsUp, { seed: 19, numRuns: 60 });
    expect(seen).toEqual(new Set([null, 'closed', mode === 'netting' ? 'reversed' : 'close_by']));
  });

  it('gives the same rows in any batches, repeated, late or out of order', async () => {
    const isTheSame = fc.asyncProperty(histories, batching, async (history, { sizes, overlap, delays }) => {
      const { deals } = await play(mode, history);
      const atOnce = new TestRecord().add(deals);
      const inOrder = inBatches(deals, sizes, overlap);
      expect(rowsOf(inOrder)).toEqual(rowsOf(atOnce));
      expect(inOrder.trades.map(({ id }) => id)).toEqual(atOnce.trades.map(({ id }) => id));

      const dueAt = (deal) => deals.indexOf(deal) + delays[deals.indexOf(deal) % delays.length];
      const late = deals.toSorted((a, b) => dueAt(a) - dueAt(b));
      expect(rowsOf(inBatches(late, sizes, overlap))).toEqual(rowsOf(atOnce));
    });
    await fc.assert(isTheSame, { seed: 19, numRuns: 60 });
  });
});

it('gives the same rows for each order in which the deals of a run of reversals can come', async () => {
  const run = [10, -30, 50, -70, 90].flatMap((lots, nth) => [
    { kind: 'trade', symbol: 'EURUSD', type: lots > 0 ? 'buy' : 'sell', hundredths: Math.abs(lots), nth },
    { kind: 'wait', hours: 24, nth },
  ]);
  const [, ...deals] = (await play('netting', { commission: { in: 3.5, out: 3.5 }, run })).deals;
  const ordersOf = (left) =>
    left.length === 0
      ? [[]]
      : left.flatMap((first, nth) => ordersOf(left.toSpliced(nth, 1)).map((rest) => [first, ...rest]));
  for (const order of ordersOf(deals)) {
    // Also while one of them is missing.
    const record = inBatches(order.slice(1), [1], 0);
    expect(rowsOf(record)).toEqual(rowsOf(new TestRecord().add(order.slice(1))));
    expect(rowsOf(record.add([order[0]]))).toEqual(rowsOf(new TestRecord().add(deals)));
  }
});

it('moves all days of a trade to its maker when its opening comes late', async () => {
  const trade = (type, hundredths, nth) => ({ kind: 'trade', symbol: 'EURUSD', type, hundredths, nth });
  const run = [trade('buy', 10, 1), { kind: 'wait', hours: 24, nth: 0 }, trade('buy', 10, 2)];
  const [, opening, added] = (await play('netting', { commission: { in: 5, out: 0 }, run })).deals;
  expect(performanceOf([inBatches([added, opening], [1], 0)]).by_strategy).toMatchObject([
    { strategy: 'other:#1', net: -1 },
  ]);
});
