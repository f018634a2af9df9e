/** The seeded run: traffic under a schedule of faults. */
import { setTimeout as sleep } from 'node:timers/promises';
import { Clients } from './clients.mjs';
import { withCluster } from './cluster.mjs';
import { accountsOf, FOLLOWERS_EACH, openCopiers, readCopyDeliveries, underCopying } from './copiers.mjs';
import { inflict, LEAVE_FILLGATE_UP, planFaults } from './faults.mjs';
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
};
const ALERT_AGE_S = 4;
const COPIERS = { followers: FOLLOWERS_EACH, ageS: 6 };

/** Goes on until `trades` are acknowledged and every fault is healed, or for `seconds` if that comes first. */
export function storm({
  seed,
  trades,
  faults,
  seconds,
  accounts: accountCount = 16,
  copiers: terms = COPIERS,
  exitMs,
  onProgress,
}) {
  return withCluster({ env: SETTINGS }, async (cluster) => {
    const clients = new Clients(cluster);
    const accounts = await openAccounts(cluster, accountCount, ALERT_AGE_S);
    const copiers = await openCopiers(cluster, [accounts[0].workspace, accounts[0].stranger], terms);
    const scene = { cluster, clients, accounts, copying: accountsOf(copiers) };

    const startedMs = performance.now();
    const elapsedS = () => (performance.now() - startedMs) / 1000;
    const isOver = () => elapsedS() >= seconds;
    const progress = () => clients.acknowledged / trades;
    const reporting = setInterval(() => onProgress?.(clients.acknowledged, elapsedS()), 15_000);
    const upset = async () => {
      const done = await inflict(planFaults(seed, faults), { ...scene, seed, progress, isOver });
      while (progress() < 1 && !isOver()) await sleep(20);
      return done;
    };
    const upsetCopying = () => underCopying(clients, copiers, seed, upset);
    const inflicted = await underTraffic(clients, accounts, seed, upsetCopying).finally(() => clearInterval(reporting));

    const trafficS = elapsedS();
    const disturbances = inflicted.filter(({ kind }) => !LEAVE_FILLGATE_UP.includes(kind));
    const records = await takeRecord({ ...scene, disturbances, exitMs }, ALERT_AGE_S);
    return {
      accounts: records,
      faults: inflicted,
      trafficS,
      copyDeliveries: await readCopyDeliveries(cluster, copiers),
      logs: cluster.logs(5000),
    };
  });
}
