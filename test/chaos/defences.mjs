/** For each defence: how to take it out of a copy of dist, and a schedule that needs it. */
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import { ROOT } from '../../scripts/lib/run.mjs';
import { eventually } from '../support/eventually.mjs';
import { PLAN_SYMBOL } from './checker/record.mjs';
import { Clients, LOTS } from './clients.mjs';
import { PATIENCE, withCluster } from './cluster.mjs';
import { makeDice } from './dice.mjs';
import { wipeJournal } from './faults.mjs';
import { BIDS, Intender } from './intentions.mjs';
import { takeRecord } from './take-record.mjs';
import { openAccounts } from './tenants.mjs';

export const BUY = { symbol: 'EURUSD', type: 'buy', volume: LOTS };
/** So that no deadline stops an order before it reaches the defence in question. */
export const PATIENT = { ANSWER_WAIT_MS: 500, ENTRY_DEADLINE_MS: 120_000, SETTLING_TIME_MS: 1000 };
const ALERT_AGE_S = 120;
const SENDING = "SELECT id FROM trade_requests WHERE account_id = ? AND stage = 'sending'";

/** `breaks` is the promise that the checker must then find broken. A patch is [file, text, replacement]. */
export const DEFENCES = {
  key: {
    breaks: 'P1',
    patches: [
      [
        'platform/database/migrations/1798156800000-initial-schema.js',
        'UNIQUE KEY trade_requests_by_key',
        'KEY trade_requests_by_key',
      ],
    ],
    async schedule({ cluster, clients, account, trade, dice }) {
      await clients.trade(account, trade, dice);
      await wipeJournal(account.host, { cluster });
      await account.insist('GET', '/positions');
      await clients.trade(account, trade, dice);
    },
  },

  cas: {
    breaks: 'P3',
    patches: [['orders/requests/stage-writer.js', "'stage = ?'", "'? IS NOT NULL'"]],
    async schedule(scene) {
      const { cluster, clients, account, trade, dice } = scene;
      const [slow, other] = cluster.workers;
      const release = await holdHandOver(scene);
      other.resume();
      await clients.trade(account, trade, dice);

      // The slow worker's update now arrives, after the order has filled. With its link gone, it calls it unsent.
      const logged = slow.log.length;
      account.host.link.cut();
      await until(() => slow.log.slice(logged).includes('A terminal host cannot be reached'));
      release();
      // An orderly stop waits for the work that the worker has in hand.
      await slow.stop();
      account.host.link.restore();
      await slow.start();
    },
  },

  boot: {
    breaks: 'P3',
    patches: [
      ['orders/requests/transition.js', 'answer.boot === request.boot', 'true'],
      ['host/sending/account-sender.js', 'frame.journal !== this.journal.id || frame.boot !== this.boot', 'false'],
    ],
    async schedule({ cluster, clients, account, trade, dice }) {
      await account.insist('POST', '/paper/faults', { kind: 'hang_executed' });
      await clients.callOnce(account, trade, dice);
      await until(async () => (await account.insist('GET', '/paper')).sends === 1);
      await wipeJournal(account.host, { cluster });
      await clients.trade(account, trade, dice);
    },
  },

  epoch: {
    breaks: 'P6',
    patches: [['host/sending/attempt.js', "frame.exposure === 'entry' && frame.epoch < epoch", 'false']],
    async schedule(scene) {
      const { cluster, clients, account, trade, dice } = scene;
      const [slow, other] = cluster.workers;
      const release = await holdHandOver(scene);
      slow.pause();
      release();
      // The request is marked as being sent, and its frame has not left.
      await until(async () => (await cluster.sql(SENDING, [account.id])).length === 1);
      await clients.withKillSwitch(account, dice, async () => {
        slow.resume();
        await clients.trade(account, trade, dice);
      });
      other.resume();
    },
  },

  follow: {
    breaks: 'P6',
    // So that waiting for the unknown close to settle takes longer than an exit may.
    env: { SETTLING_TIME_MS: 15_000 },
    patches: [['orders/sweeps/sweep-plan.js', 'closesAll && mayBeFollowed(', 'false && mayBeFollowed(']],
    async schedule({ clients, account, trade, dice }) {
      await clients.trade(account, trade, dice);
      await account.insist('POST', '/paper/faults', { kind: 'connection_not_executed' });
      await clients.withKillSwitch(account, dice, () => {});
    },
  },

  unlisted: {
    breaks: 'P3',
    patches: [['orders/sweeps/unlisted-orders.js', "?.state === 'unseen'", "?.state === 'never'"]],
    async schedule({ clients, account, trade, dice }) {
      await account.insist('POST', '/paper/faults', { kind: 'lag_positions', ms: 4000 });
      await clients.trade(account, trade, dice);
      await clients.withKillSwitch(account, dice, () => {});
    },
  },

  inspection: {
    breaks: 'P9',
    account: { margin_mode: 'netting', risk: true },
    patches: [['orders/requests/needs-inspection.js', "intent.kind === 'levels' ? !intent.tighten_only : ", '']],
    async schedule({ cluster, clients, account, dice }) {
      const trade = (kind, input) => clients.trade(account, clients.newTrade(account, kind, input), dice);
      await account.insist('PUT', '/paper/prices/EURUSD', { bid: 1.1, ask: 1.1001 });
      const { position } = await trade('market', { ...BUY, sl: 1.08 });
      await account.insist('POST', '/paper/faults', { kind: 'slow', ms: 2000 });
      const adding = trade('market', { ...BUY, volume: 0.3, sl: 1.099 });
      await until(async () => (await cluster.sql(SENDING, [account.id])).length === 1);
      // Tighter than the position's stop now, and far wider than the one that the add brings.
      await Promise.all([adding, trade('levels', { position, sl: 1.081 })]);
    },
  },

  instruction: {
    breaks: 'P1',
    patches: [['trades/instruction-store.js', 'const keys = keyHash ?', 'const keys = false ?']],
    async schedule({ intender }) {
      const trade = intender.newTrade(Date.now() + 5000);
      await intender.send(trade);
      await intender.send(trade);
    },
  },

  group: {
    breaks: 'P1',
    patches: [['triggers/firing.js', 'a.groupKey !== null &&', 'false &&']],
    async schedule({ intender }) {
      await intender.moveTo(BIDS.rest);
      const closeAtMs = Date.now() + 8000;
      for (const level of [{ above: BIDS.above }, { below: BIDS.below }])
        await intender.send(intender.newEntryTrigger({ ...level, group: 'g' }, closeAtMs));
      for (const bid of [BIDS.high, BIDS.low]) {
        // Long enough for a worker to see each price.
        await sleep(1500);
        await intender.moveTo(bid);
      }
    },
  },

  alarm: {
    breaks: 'P5',
    patches: [['execution/exit-plans/exit-plan-runner.js', ', untilNextCloseMs(plans, readAt))', ')']],
    async schedule({ account, intender }) {
      await account.insist('PUT', `/paper/prices/${PLAN_SYMBOL}`, { bid: 0.9, ask: 0.9001 });
      await intender.send(intender.newTrade(Date.now() + 4000));
    },
  },

  moment: {
    breaks: 'P4',
    env: { ENTRY_DEADLINE_MS: 2000 },
    // The other schedules need a long deadline.
    runsAlone: true,
    patches: [['triggers/firing.js', '{ trigger, atMs, value: null,', '{ trigger, atMs: nowMs, value: null,']],
    async schedule({ cluster, intender }) {
      const atMs = Date.now() + 2000;
      await intender.send(intender.newEntryTrigger({ atMs }, atMs + 8000));
      for (const worker of cluster.workers) worker.pause();
      await sleep(atMs + 3000 - Date.now());
      for (const worker of cluster.workers) worker.resume();
    },
  },
};

/** Runs these defences' schedules, each on an account of its own. `without` names the one to take out first. */
export function runSchedules(names, without) {
  const makeScript = without && ((folder) => patchedCopy(folder, DEFENCES[without].patches));
  const env = Object.assign({ ...PATIENT }, ...names.map((name) => DEFENCES[name].env));
  return withCluster({ env, apis: 1, hosts: 1, makeScript }, async (cluster) => {
    const clients = new Clients(cluster);
    const accounts = await openAccounts(cluster, names.length, ALERT_AGE_S, {
      kindOf: (nth) => DEFENCES[names[nth]].account ?? { margin_mode: 'hedging' },
    });
    for (const [nth, name] of names.entries()) {
      const account = accounts[nth];
      await account.insist('GET', '/positions');
      const trade = clients.newTrade(account, 'market', BUY);
      const dice = makeDice(name);
      const intender = new Intender(clients, account, dice);
      await DEFENCES[name].schedule({ cluster, clients, account, trade, dice, intender });
    }
    return { accounts: await takeRecord({ cluster, clients, accounts }, ALERT_AGE_S), logs: cluster.logs(200) };
  });
}

/** Returns the copy's `fillgate`. */
export function patchedCopy(folder, patches) {
  const copy = join(folder, 'patched');
  for (const entry of ['dist', 'package.json']) cpSync(join(ROOT, entry), join(copy, entry), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'));
  for (const patch of patches) writeFileSync(join(copy, 'dist', patch[0]), patched(patch));
  return join(copy, 'dist/cli/main.js');
}

export function patched([file, text, replacement]) {
  const parts = readFileSync(join(ROOT, 'dist', file), 'utf8').split(text);
  if (parts.length !== 2) throw new Error(`dist/${file} must hold this once, not ${parts.length - 1} times: ${text}`);
  return parts.join(replacement);
}

/**
 * Pauses the second worker, makes the trade, and holds up the statement by which the first marks it as being sent.
 * Resolves with the function that lets that statement go.
 */
export async function holdHandOver({ cluster, clients, account, trade, dice }) {
  cluster.workers[1].pause();
  const holding = cluster.databaseLink.hold(/UPDATE trade_requests\b[^]*'sending'/);
  await until(async () => (await clients.callOnce(account, trade, dice)).view);
  return pTimeout(holding, { milliseconds: PATIENCE.timeoutMs, message: 'The first worker never took the request.' });
}

export function until(condition) {
  return eventually(
    async () => {
      if (!(await condition())) throw new Error(`Waited in vain for ${condition}`);
    },
    { ...PATIENCE, intervalMs: 50 },
  );
}
