/** The seeded run: traffic under a schedule of faults. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Clients } from './clients.mjs';
import { withCluster } from './cluster.mjs';
import { accountsOf, FOLLOWERS_EACH, openCopiers, readCopyDeliveries, underCopying } from './copiers.mjs';
import { inflict, planFaults } from './faults.mjs';
import { keepSettling } from './operator.mjs';
import { watchForStalls } from './stalls.mjs';
import { takeRecord } from './take-record.mjs';
import { openAccounts } from './tenants.mjs';
import { underTraffic } from './traffic.mjs';

/** Short, so that a fault of a few seconds passes them. */
const SETTINGS = {
  ANSWER_WAIT_MS: 1000,
  ENTRY_DEADLINE_MS: 2000,
  REQUEST_DEADLINE_MS: 10_000,
  SEND_TIMEOUT_MS: 2500,
  EXIT_PATIENCE_MS: 1000,
  // But longer than an exit may wait, or one that waited for an unknown close to settle would pass.
  SETTLING_TIME_MS: 10_000,
  RATE_LIMIT_PER_MINUTE: 20,
  TERMINAL_DOWN_MS: 2000,
};
const ALERT_AGE_S = 4;
const COPIERS = { followers: FOLLOWERS_EACH, ageS: 6 };
/** How many trades of the run come between two turns of a client with instructions, and of a leader's trader. */
const EVERY = { intention: 400, leader: 150 };

/** Goes on until `trades` are acknowledged and every fault is healed, or for `seconds` if that comes first. */
export function storm({
  seed,
  trades,
  faults,
  kinds,
  seconds,
  accounts: accountCount = 16,
  copiers: terms = COPIERS,
  every = EVERY,
  exitMs,
  onProgress,
}) {
  return withCluster({ env: SETTINGS }, async (cluster) => {
    const clients = new Clients(cluster);
    const accounts = await openAccounts(cluster, accountCount, ALERT_AGE_S);
    const copiers = await openCopiers(cluster, [accounts[0].workspace, accounts[0].stranger], terms);
    const scene = { cluster, clients, accounts, copying: accountsOf(copiers) };

    let isRecorded = false;
    const isEnded = () => isRecorded || cluster.isStopped;
    const settling = keepSettling({ cluster, accounts: [...accounts, ...scene.copying] }, isEnded);
    const stalls = watchForStalls(cluster.folder, isEnded);
    const processorMsSoFar = cluster.processorTime.begin();
    const [startedMs, fromMs] = [performance.now(), Date.now()];
    const elapsedS = () => (performance.now() - startedMs) / 1000;
    const isOver = () => elapsedS() >= seconds;
    const progress = () => clients.acknowledged / trades;
    const reporting = setInterval(() => onProgress?.(clients.acknowledged, elapsedS()), 15_000);
    const upset = async () => {
      const done = await inflict(planFaults(seed, faults, kinds), { ...scene, seed, progress, isOver });
      while (progress() < 1 && !isOver()) await sleep(20);
      return done;
    };
    const upsetCopying = () => underCopying(clients, copiers, { seed, every: every.leader }, upset);
    const inflicted = await underTraffic(clients, accounts, seed, upsetCopying, every.intention).finally(() =>
      clearInterval(reporting),
    );

    const trafficS = elapsedS();
    const processorMs = processorMsSoFar();
    const records = await takeRecord({ ...scene, faults: inflicted, exitMs }, ALERT_AGE_S);
    isRecorded = true;
    await settling;
    return {
      accounts: records,
      faults: inflicted,
      fromMs,
      trafficS,
      acknowledged: clients.acknowledged,
      processorMs,
      stalls: await stalls,
      copyDeliveries: await readCopyDeliveries(cluster, copiers),
      logs: cluster.logs(5000),
    };
  });
}
