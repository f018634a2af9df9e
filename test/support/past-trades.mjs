/** A long history for a paper account, or one of the MT5 stand-in, written straight into the broker's books. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BOOKS_FORMAT, BOOKS_VERSION } from '../../dist/host/paper/entries.js';

const DAY_MS = 86_400_000;
const DEPOSIT = 1e9;
const STRATEGIES = 8;
const COMMISSION_CENTS = -35;
/** The digits are chosen so that one point makes ten cents on a tenth of a lot of each. */
const SYMBOLS = [
  { symbol: 'EURUSD', points: 110_000, digits: 5 },
  { symbol: 'GBPUSD', points: 130_000, digits: 5 },
  { symbol: 'BTCUSD', points: 60_000, digits: 0 },
  { symbol: 'US500', points: 50_000, digits: 1 },
  { symbol: 'XAUUSD', points: 240_000, digits: 2 },
];
const NO_DEAL = { order: '0', position_id: '0', symbol: '', entry: 'in', reason: 'client', magic: '0', comment: '' };
const NO_AMOUNTS = { volume: 0, price: 0, profit: 0, commission: 0, swap: 0, fee: 0 };

/**
 * A deposit, and then `count` trades one after the other, spread over `days` that end two days ago. Each has a stop.
 * Returns the books' `entries`, the `balance` that they leave, and `trades` as `{ symbol, strategy, netCents, closedMsc }`.
 */
export function pastTrades(count, days = 360) {
  const startMsc = Date.now() - (days + 2) * DAY_MS;
  const stepMs = Math.floor((days * DAY_MS) / count);
  const deposit = { ...NO_DEAL, ...NO_AMOUNTS, ticket: '1', type: 'balance', profit: DEPOSIT, time_msc: startMsc };
  const trades = Array.from({ length: count }, (_, n) => tradeOf(n, startMsc + (n + 1) * stepMs, stepMs >> 1));
  return {
    entries: [['deal', deposit], ...trades.flatMap(({ entries }) => entries)],
    balance: trades.reduce((cents, { netCents }) => cents + netCents, DEPOSIT * 100) / 100,
    trades,
  };
}

/** To be called before the paper driver starts, which is when it reads its books. */
export function writeBooks(path, { login, settings }, { entries }) {
  const lines = [{ format: BOOKS_FORMAT, version: BOOKS_VERSION, login, settings }, ...entries.map((entry) => [entry])];
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`);
}

function tradeOf(n, openedMsc, heldMs) {
  const { symbol, points, digits } = SYMBOLS[n % SYMBOLS.length];
  const [type, closingType, sign] = n % 3 === 0 ? ['sell', 'buy', -1] : ['buy', 'sell', 1];
  const priceAt = (gainedPoints) => (points + sign * gainedPoints) / 10 ** digits;
  const [wonPoints, magic, closedMsc] = [((n * 7919) % 421) - 200, String(n % STRATEGIES), openedMsc + heldMs];
  const position_id = String(1_000_000 + 2 * n);
  const shared = { symbol, position_id, magic, reason: magic === '0' ? 'client' : 'expert' };
  const entries = [
    ...fill(2 * n, { ...shared, type }, { entry: 'in', price: priceAt(0), time_msc: openedMsc }, priceAt(-250)),
    ...fill(
      2 * n + 1,
      { ...shared, type: closingType },
      { entry: 'out', price: priceAt(wonPoints), profit: wonPoints / 10, time_msc: closedMsc },
    ),
  ];
  const strategy = magic === '0' ? 'manual' : `other:#${magic}`;
  return { symbol, strategy, netCents: 10 * wonPoints + 2 * COMMISSION_CENTS, closedMsc, entries };
}

function fill(number, shared, dealt, sl = 0) {
  const [ticket, costs] = [String(1_000_000 + number), { volume: 0.1, commission: COMMISSION_CENTS / 100 }];
  const deal = { ...NO_DEAL, ...NO_AMOUNTS, ...shared, ...costs, ...dealt, ticket: String(2 + number), order: ticket };
  const order = {
    ...shared,
    ticket,
    state: 'filled',
    volume_initial: deal.volume,
    volume_current: 0,
    price_open: deal.price,
    price_stoplimit: 0,
    sl,
    tp: 0,
    type_time: 'gtc',
    time_expiration: 0,
    comment: '',
    position_by_id: '0',
    time_setup_msc: deal.time_msc,
    time_done_msc: deal.time_msc,
  };
  return [
    ['deal', deal],
    ['order_done', order],
  ];
}
