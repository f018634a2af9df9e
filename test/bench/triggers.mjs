/** What waiting triggers cost while prices move, and how soon one of them fires. */
import { setTimeout as sleep } from 'node:timers/promises';
import { PAPER_SYMBOLS } from '../../dist/protocol/paper.js';
import { bodyOf } from '../support/client.mjs';
import { atMost, cpuS, percentile, round } from './measure.mjs';
import { ORDER } from './orders.mjs';
import { setBid, timeSend } from './reaction.mjs';
import { statementCount } from './processes.mjs';

const ACCOUNTS = 25;
const ON_EACH = 400;
/** Long enough for two of each periodic read. */
const MEASURED_S = 45;
const SAMPLES = 15;

export async function triggers({ stack, paperAccounts }) {
  const accounts = await paperAccounts(ACCOUNTS, { prices: {} });
  for (const account of accounts) await bodyOf(account.placeOrder(ORDER));
  const without = await load(stack);
  await Promise.all(accounts.map((account) => fill(account, PAPER_SYMBOLS)));
  const waiting = await load(stack);
  const [{ count }] = await stack.sql("SELECT COUNT(*) AS count FROM standing_triggers WHERE state = 'waiting'");
  if (Number(count) !== ACCOUNTS * ON_EACH) throw new Error(`Only ${count} triggers were waiting.`);

  const figures = { 'no triggers': without, [`${count} triggers`]: waiting };
  const coresOf = (each) => each['gateway, cores'] + each['host, cores'];
  const targets = { [`${count} waiting triggers, cores`]: atMost(coresOf(waiting) - coresOf(without), 0.1) };
  const drivers = { paper: () => stack.paperAccount({ balance: 1e6 }), MT5: () => stack.mt5Account({ balance: 1e6 }) };
  for (const [driver, open] of Object.entries(drivers)) {
    const timesMs = await firings(await open());
    const medianMs = percentile(timesMs, 0.5);
    figures[`firing, ${driver}`] = { 'median ms': round(medianMs), 'slowest ms': round(Math.max(...timesMs)) };
    targets[`trigger to order_send, ${driver}, median ms`] = atMost(medianMs, 150);
  }
  return { figures, targets };
}

async function load(stack) {
  await sleep(3000);
  const totals = async () => [cpuS(stack.gateway.pid), cpuS(stack.host.pid), await statementCount(stack)];
  const before = await totals();
  await sleep(MEASURED_S * 1000);
  const [gateway, host, queried] = (await totals()).map((total, index) => (total - before[index]) / MEASURED_S);
  return { 'gateway, cores': round(gateway), 'host, cores': round(host), 'queries a second': round(queried) };
}

/** Eight in ten wait for a price, one for a profit and one for a time. None is reached. */
async function fill(account, symbols) {
  for (let nth = 1; nth <= ON_EACH; nth++) {
    const symbol = symbols[nth % symbols.length];
    const price = nth % 2 ? { symbol, above: 1e6 + nth } : { symbol, below: nth / 1e4 };
    const when = [{ at: new Date(Date.now() + 86_400_000) }, { profit_below: -1e6 - nth }][nth % 10] ?? price;
    await bodyOf(account.post('/triggers', { when, then: { action: 'notify' } }));
  }
}

/** On an account that has as many waiting as the others. */
async function firings(account) {
  await setBid(account, 1.1);
  await fill(account, ['EURUSD']);
  const timesMs = [];
  for (let nth = 1; nth <= SAMPLES; nth++) {
    const when = { symbol: 'EURUSD', above: round(1.1 + nth / 1000, 5) };
    await bodyOf(account.post('/triggers', { when, then: { action: 'open', side: 'buy', lots: 0.01 } }));
    timesMs.push(await timeSend(account, when.above));
  }
  return timesMs;
}
