/** The trade record: what a back-fill does to orders, a year's performance, and a page of a long list. */
import { isDeepStrictEqual } from 'node:util';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { pastTrades } from '../support/past-trades.mjs';
import { backFill, givePaperHistories } from './back-fill.mjs';
import { atMost, get, latencies, round } from './measure.mjs';
import { tradePages } from './trade-pages.mjs';

const TRADES = { year: 100_000, mt5: 20_000, paged: 10_000 };

export async function record({ stack, floor, paperAccounts }) {
  const [long, twin, other, paged] = await paperAccounts(4);
  const [year, mt5History] = [pastTrades(TRADES.year), pastTrades(TRADES.mt5)];
  await givePaperHistories(stack, [
    [long, year],
    [paged, pastTrades(TRADES.paged)],
  ]);
  // The gateway has to dial the restarted host first.
  await eventually(() => twin.positions(), { timeoutMs: 60_000 });
  const onPaper = await backFill(stack, 'paper', { long, twin, other }, year);
  const performance = await yearsPerformance(stack, floor, long, year);

  const mt5Account = (settings) => stack.mt5Account({ balance: 1e9, ...settings }, { zone: 'new_york_close' });
  const mt5 = { twin: await mt5Account(), other: await mt5Account(), long: await mt5Account({ history: mt5History }) };
  const onMt5 = await backFill(stack, 'MT5', mt5, mt5History);

  const results = [onPaper, onMt5, performance, await tradePages(stack, paged, TRADES.paged)];
  return {
    figures: Object.assign({}, ...results.map(({ figures }) => figures)),
    targets: Object.assign({}, ...results.map(({ targets }) => targets)),
  };
}

async function yearsPerformance(stack, floor, account, { trades }) {
  const from = new Date(Date.now() - 365 * 86_400_000).toJSON();
  const path = `/v1/performance?account=${account.id}&from=${from}&time_zone=Europe/London&curves=true`;
  expectResultsOf(trades, await bodyOf(stack.api.get(path)));

  const year = () => get(stack.url + path, { authorization: `Bearer ${stack.key}` });
  await latencies({ floor }, { blocks: 1, blockSize: 2000 });
  await latencies({ year }, { blocks: 1, blockSize: 5 });
  const took = await latencies({ floor, year }, { blocks: 3, blockSize: 20 });
  return {
    figures: {
      floor: { 'median ms': round(took.floor.medianMs) },
      [`a year of ${trades.length} trades`]: { 'median ms': round(took.year.medianMs) },
    },
    targets: { "a year's performance / floor": atMost(took.year.medianMs / took.floor.medianMs, 100) },
  };
}

/** The orders that were timed are still open and cost nothing, so they change none of these figures. */
function expectResultsOf(trades, report) {
  const expectSame = (what, answered, expected) => {
    if (!isDeepStrictEqual(answered, expected))
      throw new Error(`The ${what} is ${JSON.stringify(answered)}, and should be ${JSON.stringify(expected)}.`);
  };
  const resultOf = (some) => ({
    trades: some.length,
    wins: some.filter(({ netCents }) => netCents > 0).length,
    cents: some.reduce((cents, { netCents }) => cents + netCents, 0),
  });
  const sumOf = (rows) => ({
    trades: rows.reduce((count, row) => count + row.trades, 0),
    wins: rows.reduce((count, row) => count + row.wins, 0),
    cents: rows.reduce((cents, row) => cents + Math.round(100 * row.net), 0),
  });
  expectSame('list of gaps', report.gaps, undefined);
  expectSame('total', sumOf([report]), resultOf(trades));
  for (const list of ['by_source', 'by_strategy', 'by_symbol', 'by_day', 'by_hour'])
    expectSame(`sum of ${list}`, sumOf(report[list]), resultOf(trades));
  for (const [list, name] of [
    ['by_symbol', 'symbol'],
    ['by_strategy', 'strategy'],
  ]) {
    for (const row of report[list])
      expectSame(`result of ${row[name]}`, sumOf([row]), resultOf(trades.filter((trade) => trade[name] === row[name])));
  }
}
