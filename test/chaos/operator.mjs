/** What the docs ask of a person: to restore a backup, and to settle a request that the records cannot. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/eventually.mjs';
import { seedPerson } from '../support/people.mjs';
import { booksOf } from './books.mjs';
import { ALERT_SYMBOL, PLAN_SYMBOL, RIDE_SYMBOL, SUCCEEDED, viewsIn } from './checker/record.mjs';
import { PATIENCE } from './cluster.mjs';
import { call } from './http.mjs';

const NEED_A_PERSON = `SELECT id, account_id, JSON_VALUE(intent, '$.comment') AS comment FROM trade_requests
  WHERE stage = 'unknown' AND candidates IS NOT NULL AND handed_at < ?`;

/** As docs/operator/backups.md has it, while the clients go on. They then repeat what the backup lacks. */
export async function restoreBackup(_target, { cluster, clients, accounts, copying, dice }) {
  const file = join(cluster.folder, 'chaos.backup.gz');
  const backedUpFromMs = Date.now();
  await cluster.command('backup', file);
  await sleep(dice.between(1000, 3000));
  const gateways = [...cluster.apis, ...cluster.workers];
  await cluster.command('restore', file, '--yes');
  rmSync(file);
  await Promise.all(gateways.map((gateway) => gateway.exited()));
  await Promise.all(gateways.map((gateway) => cluster.revive(gateway)));
  await Promise.all([...accounts, ...copying].map((account) => closeOwnerless(account, backedUpFromMs)));
  await cluster.command('resume');

  const restore = { fromMs: backedUpFromMs, toMs: Date.now() };
  await Promise.all(accounts.map((account) => repeatKeys(clients, account, restore, dice)));
  return { restore };
}

/** No alert, plan or copier closes what it opened after the backup. */
function closeOwnerless(account, sinceMs) {
  const isOwned = ({ symbol, byCopier }) => byCopier || [ALERT_SYMBOL, PLAN_SYMBOL, RIDE_SYMBOL].includes(symbol);
  return eventually(async () => {
    await account.insist('GET', '/positions');
    const { deals, positions } = booksOf(account);
    const isNew = (deal) => deal.opens && deal.atMs >= sinceMs && isOwned(deal);
    const opened = new Set(deals.filter(isNew).map(({ position }) => position));
    const left = positions.filter(({ ticket }) => opened.has(Number(ticket)));
    for (const { ticket } of left)
      await account.tryOnce('POST', '/paper/manual', { action: 'close', position: ticket });
    if (left.length > 0) throw new Error(`${account.name} holds what was opened after the backup`);
  }, PATIENCE);
}

async function repeatKeys(clients, account, { fromMs, toMs }, dice) {
  const isSince = ({ calls }) => calls.some(({ answeredAtMs }) => fromMs <= answeredAtMs && answeredAtMs <= toMs);
  const hasTraded = (trade) => viewsIn(trade).some(({ state }) => SUCCEEDED.includes(state));
  for (const trade of account.trades.filter(isSince).filter(hasTraded)) await clients.callOnce(account, trade, dice);
  for (const asked of account.instructions.filter(isSince).filter(({ kind }) => kind === 'open'))
    await clients.intend(account, asked, asked.apiKey, dice);
}

/** Until `isOver()`, looks in the broker's books for each request that has waited for a person, and records what is there. */
export async function keepSettling({ cluster, accounts }, isOver) {
  const people = new Map();
  for (const { id } of new Set(accounts.map(({ workspace }) => workspace)))
    people.set(id, await seedPerson(cluster, { workspace: id }));

  for (; !isOver(); await sleep(1000)) {
    const handedBefore = new Date(Date.now() - cluster.env.SETTLING_TIME_MS);
    // MariaDB may be away, and so may the API nodes below. The next round tries again.
    const waiting = await cluster.sql(NEED_A_PERSON, [handedBefore]).catch(() => []);
    for (const [nth, { id, account_id, comment }] of waiting.entries()) {
      const account = accounts.find((each) => each.id === account_id);
      const { orders, delayed } = booksOf(account);
      if (delayed.includes(comment)) continue;
      const isIt = (order) => order.comment === comment && order.state !== 'rejected';
      const outcome = orders.some(isIt) ? 'executed' : 'not_executed';
      await call(`${cluster.apis[nth % cluster.apis.length].url}/v1/accounts/${account.id}/requests/${id}/settle`, {
        method: 'POST',
        headers: { cookie: people.get(account.workspace.id).cookie, 'x-requested-with': 'chaos' },
        body: { outcome, reason: 'Looked in the books' },
      });
    }
  }
}
