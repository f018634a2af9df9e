/** Whether a long record slows an order or a page of the logs. The rows are copies of real ones, half of each kind. */
import { firstIdAt } from '../../dist/platform/ids.js';
import { createHook } from '../hooks/hook-client.mjs';
import { atMost, get, latencies, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const [FEW, MANY] = [10_000, 1_000_000];
const ACCOUNTS = 5;
const CHUNK = 5000;

const YESTERDAY = new Date(Date.now() - 86_400_000);
const idOf = (prefix, n) => `${firstIdAt(prefix, YESTERDAY)}${String(n).padStart(16, '0')}`;
const idInSql = (prefix) => `CONCAT('${firstIdAt(prefix, YESTERDAY)}', LPAD(n, 16, '0'))`;

export async function storedRows({ stack, floor, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS);
  const hook = await createHook(stack, { targets: [accounts[0]] });
  await hook.run({ action: 'open', symbol: 'EURUSD', side: 'buy', event_id: 'first' });
  const { rest } = await orderCalls(stack, accounts);
  await latencies({ floor, rest }, { blocks: 1, blockSize: 1500 });

  const [requests, alerts] = [`/v1/accounts/${accounts[0].id}/requests`, `/v1/hooks/${hook.id}/alerts`];
  const paths = {
    requests,
    'requests, far back': `${requests}?before=${idOf('req', 2500)}`,
    'requests, rare state': `${requests}?state=rejected`,
    'requests, rare symbol': `${requests}?symbol=XAUUSD`,
    alerts,
    'alerts, far back': `${alerts}?before=${idOf('alr', 2500)}`,
    'alerts, rare reason': `${alerts}?reason=no_margin`,
    'alerts, rare symbol': `${alerts}?symbol=XAUUSD`,
    'alerts of an account': `${alerts}?account=${accounts[0].id}`,
    audit: '/v1/audit',
  };
  const headers = { authorization: `Bearer ${stack.key}` };
  const pages = Object.fromEntries(
    Object.entries(paths).map(([name, path]) => [name, () => get(stack.url + path, headers)]),
  );
  const measure = async () => ({
    ...(await latencies({ floor, order: rest }, { blocks: 5, blockSize: 100 })),
    ...(await latencies(pages, { blocks: 4, blockSize: 15 })),
  });

  await fill(stack, accounts, 0, FEW / 2);
  await measure();
  const few = await measure();
  await fill(stack, accounts, FEW / 2, MANY / 2);
  const many = await measure();

  const ratio = (name) => many[name].medianMs / few[name].medianMs;
  const row = (name) => ({
    [`ms with ${FEW}`]: round(few[name].medianMs),
    [`with ${MANY}`]: round(many[name].medianMs),
  });
  return {
    figures: Object.fromEntries(Object.keys(few).map((name) => [name, row(name)])),
    targets: {
      [`order with ${MANY} rows / with ${FEW}`]: atMost(ratio('order'), 1.5),
      'the same for the worst page of the logs': atMost(Math.max(...Object.keys(pages).map(ratio)), 1.5),
    },
  };
}

/** Keys and event ids are random, as real ones are, which is the hard case for their indexes. */
async function fill(stack, accounts, from, to) {
  const anAccount = `ELT(1 + n MOD ${accounts.length}, ${accounts.map(({ id }) => `'${id}'`).join()})`;
  const changes = {
    trade_requests: {
      id: idInSql('req'),
      account_id: anAccount,
      idempotency_key: 'LEFT(SHA2(n, 224), 32)',
      source: "'rest'",
    },
    alerts: { id: idInSql('alr'), claim: 'SHA2(n, 256)' },
    deliveries: { id: idInSql('dlv'), instruction_id: idInSql('alr') },
  };
  await stack.sql('CREATE TABLE IF NOT EXISTS bench_numbers (k int PRIMARY KEY)');
  await stack.sql('INSERT IGNORE INTO bench_numbers VALUES ?', [Array.from({ length: CHUNK }, (_, k) => [k])]);

  const fillTable = async ([table, changed]) => {
    const [sample] = await stack.sql(`SELECT * FROM ${table} ORDER BY id DESC LIMIT 1`);
    const columns = Object.keys(sample);
    const values = columns.filter((name) => !changed[name]).map((name) => sample[name]);
    const copy = columns.map((name) => changed[name] ?? '?').join();
    for (let start = from; start < to; start += CHUNK) {
      const numbers = `(SELECT k + ${start} AS n FROM bench_numbers) numbers`;
      await stack.sql(`INSERT INTO ${table} (${columns.join()}) SELECT ${copy} FROM ${numbers}`, values);
    }
  };
  await Promise.all(Object.entries(changes).map(fillTable));
}
