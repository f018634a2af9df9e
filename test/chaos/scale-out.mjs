/** Gateways coming and going: one dies, one is added, and all are restarted in turn. */
import { isExit, viewsIn } from './checker/record.mjs';
import { Clients } from './clients.mjs';
import { withCluster } from './cluster.mjs';
import { BUY, PATIENT, holdHandOver, until } from './defences.mjs';
import { makeDice } from './dice.mjs';
import { call } from './http.mjs';
import { takeRecord } from './take-record.mjs';
import { marginModeOf, openAccounts } from './tenants.mjs';
import { underTraffic } from './traffic.mjs';

const MOVE_WITHIN_S = 10;
const ALERT_AGE_S = 120;
const ACCOUNTS_UNDER_LOAD = 4;
const TRADES_BETWEEN_RESTARTS = 50;

/** Resolves with a record for the checker, and with `findings`: `{ claim: { measured, met } }`. */
export function scaleOut(seed) {
  return withCluster({ env: { ...PATIENT, LOG_LEVEL: 'info' } }, async (cluster) => {
    const clients = new Clients(cluster);
    // Every entry has to complete here, so no limit may refuse one.
    const opened = await openAccounts(cluster, 3 + ACCOUNTS_UNDER_LOAD, ALERT_AGE_S, {
      kindOf: (nth) => ({ margin_mode: marginModeOf(nth) }),
    });
    const [killed, trailed, queued, ...accounts] = opened;
    const findings = await loseWorker({ cluster, clients, dice: makeDice(seed) }, { killed, trailed, queued });

    await underTraffic(clients, accounts, seed, async () => {
      const tradeOn = () => {
        const goal = clients.acknowledged + TRADES_BETWEEN_RESTARTS;
        return until(() => clients.acknowledged >= goal);
      };
      const added = await cluster.newGateway('worker');
      await added.start();
      const sentByAdded = () => added.log.split('Trade request').length - 1;
      for (let round = 0; round < 10 && sentByAdded() === 0; round++) await tradeOn();
      findings['an added worker sends requests'] = { measured: sentByAdded(), met: sentByAdded() > 0 };

      let unclean = 0;
      for (const gateway of [...cluster.apis, ...cluster.workers]) {
        if ((await gateway.stop()).code !== 0) unclean++;
        await gateway.start();
        await tradeOn();
      }
      findings['gateways that did not stop cleanly'] = { measured: unclean, met: unclean === 0 };
    });

    // Gateways are killed and restarted throughout, and the findings judge how long that holds things up.
    const record = await takeRecord({ cluster, clients, accounts, exitMs: Infinity }, ALERT_AGE_S);
    const trades = record.flatMap((account) => account.trades);
    const unfilled = trades.filter((trade) => !viewsIn(trade).some(({ state }) => state === 'completed'));
    for (const [name, count] of [
      ['entries', unfilled.filter((trade) => !isExit(trade)).length],
      ['exits', unfilled.filter(isExit).length],
    ]) {
      findings[`${name} that did not complete during the restarts`] = { measured: count, met: count === 0 };
    }
    return { accounts: record, findings, logs: cluster.logs(5000) };
  });
}

/** The first worker dies while it follows a kill switch and a trailing stop, and has a request in hand. */
async function loseWorker(scene, { killed, trailed, queued }) {
  const { cluster, clients, dice } = scene;
  const [doomed, heir] = cluster.workers;
  const [{ url }] = cluster.apis;
  const positionsOf = (account) => account.insist('GET', '/positions');
  const setPrice = (bid, ask) => trailed.insist('PUT', '/paper/prices/EURUSD', { bid, ask });
  heir.pause();

  // With its terminal away, engaging closes nothing: that is left to the watcher.
  await clients.trade(killed, clients.newTrade(killed, 'market', BUY), dice);
  await killed.insist('POST', '/paper/faults', { kind: 'link_down' });
  await call(`${url}/v1/accounts/${killed.id}/kill-switch`, { method: 'POST', apiKey: killed.workspace.exitKey });

  await setPrice(1.1, 1.1001);
  const alert = { action: 'open', symbol: 'EURUSD', side: 'buy', lots: 0.1, trailing: { distance: 15, start: 30 } };
  await call(url + trailed.hook.path, { method: 'POST', body: alert });
  await until(async () => (await positionsOf(trailed)).length === 1);
  const leases = 'SELECT account_id FROM watcher_leases WHERE account_id IN (?)';
  await until(async () => (await cluster.sql(leases, [[killed.id, trailed.id]])).length === 2);

  const trade = clients.newTrade(queued, 'market', BUY);
  const release = await holdHandOver({ ...scene, account: queued, trade });
  await doomed.kill();
  const diedMs = performance.now();
  cluster.databaseLink.cut();
  release();
  heir.resume();
  await Promise.all([killed.insist('DELETE', '/paper/faults'), setPrice(1.105, 1.1051)]);

  const moves = {
    'request is sent': async () => (await positionsOf(queued)).length === 1,
    'kill switch closes': async () => (await positionsOf(killed)).length === 0,
    'trailing stop moves': async () => (await positionsOf(trailed))[0].sl === 1.1035,
  };
  const timed = Object.entries(moves).map(async ([name, hasMoved]) => {
    await until(hasMoved);
    const seconds = Number(((performance.now() - diedMs) / 1000).toFixed(1));
    return [`seconds until a dead worker's ${name}`, { measured: seconds, met: seconds <= MOVE_WITHIN_S }];
  });
  const findings = Object.fromEntries(await Promise.all(timed));
  cluster.databaseLink.restore();
  await doomed.start();
  return findings;
}
