/** The faults that stop Fillgate from guarding an account. Each lasts until the owner has been told, for P10 to judge. */
import { setTimeout as sleep } from 'node:timers/promises';

const GIVE_UP_MS = 40_000;
const LOOK_EVERY_MS = 400;

const hasDiskCause = ({ causes }) => causes.includes('disk_full');
/** How each outage shows in an account's status, and the notices of its beginning and its end. */
const SIGNS = {
  link_down: [({ status }) => status !== 'connected', 'terminal_down', 'terminal_back'],
  algo_trading_off: [({ causes }) => causes.includes('algo_trading_off'), 'trading_blocked', 'trading_back'],
  disk: [hasDiskCause, 'disk_trouble', 'disk_back'],
};

export function loseTerminal(account, { dice }) {
  const kind = dice.pick(['link_down', 'algo_trading_off']);
  const inject = (ms) => account.insist('POST', '/paper/faults', { kind, ms });
  return watchOutage(account, kind, { begin: () => inject(undefined), end: () => inject(0) });
}

/** `full` leaves the journal its reserve, so exits must still go out. `dead` does not. */
export const fillHostDisk =
  (disk) =>
  (host, { accounts, dice }) =>
    watchOutage(dice.pick(accounts.filter((account) => account.host === host)), 'disk', {
      begin: () => host.setConditions({ disk }),
      end: () => sleep(dice.between(200, 1500)).then(() => host.setConditions({})),
    });

async function watchOutage(account, kind, { begin, end }) {
  const [isShown, begun, ended] = SIGNS[kind];
  const statusIs = (wanted) => async () => {
    const { status, body } = await account.tryOnce('GET', '/status');
    return status === 200 && isShown(body) === wanted;
  };
  // An earlier outage may not have been called over yet, and then its notice stands for this one too.
  const lastNoticeIs = (wanted) => async () => {
    const { body } = await account.workspace.tryOnce('GET', `/v1/notices?account=${account.id}&limit=50`);
    return body.items?.find((notice) => notice.kind === begun || notice.kind === ended)?.kind === wanted;
  };

  await begin();
  const fromMs = Date.now();
  const [shownAtMs, toldAtMs] = await Promise.all([firstSeen(statusIs(true)), firstSeen(lastNoticeIs(begun))]);
  const endingAtMs = Date.now();
  await end();
  const toMs = Date.now();
  const [clearedAtMs, toldBackAtMs] = await Promise.all([firstSeen(statusIs(false)), firstSeen(lastNoticeIs(ended))]);
  const watchedUntilMs = Date.now();
  account.outages.push({
    kind,
    fromMs,
    shownAtMs,
    toldAtMs,
    endingAtMs,
    toMs,
    clearedAtMs,
    toldBackAtMs,
    watchedUntilMs,
  });
  return { toMs };
}

/** Undefined if it never was. */
async function firstSeen(isSo) {
  for (const untilMs = Date.now() + GIVE_UP_MS; Date.now() < untilMs; await sleep(LOOK_EVERY_MS))
    if (await isSo()) return Date.now();
  return undefined;
}
