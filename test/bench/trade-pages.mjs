/** Whether a long record slows a page of trades. The added rows are copies of the account's real ones. */
import { firstIdAt } from '../../dist/platform/ids.js';
import { bodyOf } from '../support/client.mjs';
import { askUntilRecorded, start } from './back-fill.mjs';
import { atMost, get, latencies, round } from './measure.mjs';

const MANY = 1_000_000;
const PAGE = 50;
const LONG_AGO = firstIdAt('trd', new Date(Date.now() - 1000 * 86_400_000));

export async function tradePages(stack, account, few) {
  await start(account);
  await askUntilRecorded(stack, account);
  const withFew = await measure(stack, account, few);
  await copyTrades(stack, account, few);
  const withMany = await measure(stack, account, MANY);

  const names = Object.keys(withFew);
  const row = (name) => ({
    'median ms': round(withMany[name].medianMs),
    [`with ${few}`]: round(withFew[name].medianMs),
  });
  const target = (name) => atMost(withMany[name].medianMs / withFew[name].medianMs, 1.5);
  return {
    figures: Object.fromEntries(names.map((name) => [`${name}, ${MANY} trades`, row(name)])),
    targets: Object.fromEntries(names.map((name) => [`${name}, ${MANY} trades / ${few}`, target(name)])),
  };
}

async function measure(stack, { id }, count) {
  const [{ stored }] = await stack.sql('SELECT COUNT(*) AS stored FROM trades WHERE account_id = ?', [id]);
  if (Number(stored) !== count) throw new Error(`The account has ${stored} trades, not ${count}.`);
  const [{ place }] = await stack.sql('SELECT place FROM trades WHERE account_id = ? ORDER BY place LIMIT 1 OFFSET ?', [
    id,
    count / 10,
  ]);
  const pages = {
    'first page': ['', PAGE],
    'deep page': [`before=${place}`, PAGE],
    'page of a symbol': ['symbol=XAUUSD', PAGE],
    'deep page of a strategy and symbol': [`strategy=manual&symbol=XAUUSD&before=${place}`, 20],
    'page of a symbol never traded': ['symbol=USDJPY', 0],
    'page of a source and symbol that never met': ['source=mcp&symbol=XAUUSD', 0],
  };
  const calls = {};
  for (const [name, [query, length]] of Object.entries(pages)) {
    const path = `/v1/trades?account=${id}&limit=${length || PAGE}&${query}`;
    const { items } = await bodyOf(stack.api.get(path));
    if (items.length !== length) throw new Error(`The ${name} has ${items.length} trades, not ${length}.`);
    calls[name] = () => get(stack.url + path, { authorization: `Bearer ${stack.key}` });
  }
  await latencies(calls, { blocks: 1, blockSize: 100 });
  return latencies(calls, { blocks: 10, blockSize: 20 });
}

async function copyTrades(stack, { id }, few) {
  await stack.sql(
    'CREATE TABLE bench_trades AS SELECT *, ROW_NUMBER() OVER (ORDER BY place) AS k FROM trades WHERE account_id = ?',
    [id],
  );
  const columns = (await stack.sql('SHOW COLUMNS FROM trades')).map(({ Field }) => Field);
  for (let from = few; from < MANY; from += few) {
    const numbered = `CONCAT('${LONG_AGO}', LPAD(k + ${from}, 16, '0'))`;
    const changed = { id: numbered, place: numbered, position_id: `k + ${from} + 100000000` };
    const copy = columns.map((name) => changed[name] ?? name);
    await stack.sql(`INSERT INTO trades (${columns.join()}) SELECT ${copy.join()} FROM bench_trades`);
  }
}
