/** What can go wrong, and the seeded schedule of it. */
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { SEND_FAULTS } from '../../dist/protocol/paper.js';
import { eventually } from '../support/eventually.mjs';
import { PATIENCE } from './cluster.mjs';
import { makeDice } from './dice.mjs';
import { restoreBackup } from './operator.mjs';
import { fillHostDisk, loseTerminal } from './outages.mjs';

/** Not `frozen`: the books would give the end of the freeze as the time of a send that was made before it. */
const BROKER_FAULTS = [...SEND_FAULTS, 'read_none', 'link_down', 'terminal_restart', 'market_closed'];
/** Below the settling time, as it is at a real broker. `fillLate` goes beyond it. */
const MAX_BROKER_DELAY_MS = 600;
const ACCOUNTS_HIT = 3;
const COMMENT_FAULTS = ['comment_cut', 'comment_replaced', 'comment_blank'];
const UNCLEAR_ANSWERS = ['timeout_executed', 'timeout_not_executed', 'none_executed', 'placed_then_filled'];
/** Each outlasts an entry's deadline. A gateway's steps are short, since the checker has to allow for them. */
const HOST_STEPS_MS = [3000, 60_000, 3_600_000];
const GATEWAY_STEPS_MS = [2500, 5000];

/** Most are brief. Some outlast an entry's deadline, BullMQ's lock and a watcher's lease. */
const durationMs = (dice) => (dice.chance(0.2) ? dice.between(2200, 5000) : dice.between(100, 900));

async function pause(target, { dice }) {
  target.pause();
  await sleep(durationMs(dice));
  target.resume();
}

async function kill(target, { cluster }) {
  cluster.processorTime.sample();
  await target.kill();
  await cluster.revive(target);
}

export async function wipeJournal(host, { cluster }) {
  cluster.processorTime.sample();
  await host.kill();
  rmSync(host.journalPath, { recursive: true });
  await cluster.revive(host);
}

async function flush({ url }) {
  const client = new Redis(url).on('error', () => {});
  await eventually(() => client.flushall(), PATIENCE).finally(() => client.disconnect());
}

async function cut({ link }, { dice }) {
  // Slowed first, so that there is something on its way to lose.
  link.delay(100);
  await sleep(150);
  link.cut();
  await sleep(durationMs(dice));
  link.restore();
}

async function delay({ link }, { dice }) {
  const ms = durationMs(dice);
  link.delay(ms / 2);
  await sleep(ms);
  link.restore();
}

async function upsetBroker(_target, { accounts, copying, dice }) {
  const hit = [...dice.shuffled(accounts).slice(0, ACCOUNTS_HIT), ...copying.filter(() => dice.chance(0.6))];
  for (const account of hit) {
    const fault = { kind: dice.pick(BROKER_FAULTS), count: dice.between(1, 3) };
    await account.insist('POST', '/paper/faults', { ...fault, ms: dice.between(100, MAX_BROKER_DELAY_MS) });
  }
}

/** The kernel refuses every write to a file, and InnoDB ends the server at the first commit. */
async function fillDatabaseDisk(mariadb, scene) {
  execFileSync('prlimit', ['--pid', String(mariadb.pid), '--fsize=0', '--core=0']);
  await sleep(durationMs(scene.dice));
  await kill(mariadb, scene);
}

/** Forward or back, and after a while to the right time again, which is a step the other way. */
async function stepClock(program, sizeMs, forMs, dice) {
  const stepMs = dice.pick([sizeMs, -sizeMs]);
  program.setConditions({ stepMs });
  await sleep(forMs);
  program.setConditions({});
  return stepMs;
}

async function stepGatewayClock(gateway, { dice }) {
  return { gatewayStepMs: await stepClock(gateway, dice.pick(GATEWAY_STEPS_MS), dice.between(500, 3000), dice) };
}

/** Half of the time the link holds sends up past their deadline meanwhile, so that only the host's clock can stop them. */
async function stepHostClock(host, { dice }) {
  const isHeld = dice.chance(0.5);
  if (isHeld) host.link.stall(2600);
  const stepMs = await stepClock(host, dice.pick(HOST_STEPS_MS), isHeld ? 3000 : dice.between(500, 3000), dice);
  return { hostStepMs: stepMs };
}

/** With unclear answers, since only then does Fillgate need the comment. */
async function rewriteComments(account, { dice }) {
  const ms = dice.between(500, 2000);
  await account.insist('POST', '/paper/faults', { kind: dice.pick(COMMENT_FAULTS), ms });
  await account.insist('POST', '/paper/faults', { kind: dice.pick(UNCLEAR_ANSWERS), ms: MAX_BROKER_DELAY_MS });
  await sleep(ms);
}

/** The next send fills when it has been presumed lost. This lasts until then. */
async function fillLate(account, { cluster, dice }) {
  const ms = cluster.env.SETTLING_TIME_MS + dice.between(2000, 5000);
  await account.insist('POST', '/paper/faults', { kind: 'late_fill', ms });
  const isMet = async () => {
    const { faults } = await account.insist('GET', '/paper');
    if (faults.some((fault) => fault.ms === ms)) throw new Error(`${account.name} has sent nothing`);
  };
  // An account that is at its limit may send nothing for minutes.
  await eventually(isMet, { timeoutMs: 10_000, intervalMs: 400 }).catch(() =>
    account.insist('DELETE', '/paper/faults'),
  );
  await sleep(ms);
}

const throwKillSwitch = (account, { clients, dice }) =>
  clients.withKillSwitch(account, dice, () => sleep(dice.between(500, 3000)));

const TARGETS = {
  api: ({ cluster }) => cluster.apis,
  worker: ({ cluster }) => cluster.workers,
  gateway: ({ cluster }) => [...cluster.apis, ...cluster.workers],
  host: ({ cluster }) => cluster.hosts,
  mariadb: ({ cluster }) => [cluster.mariadb],
  redis: ({ cluster }) => [cluster.redis],
  hostLink: ({ cluster }) => cluster.hosts.map(({ name, link }) => ({ name: `link to ${name}`, link })),
  databaseLink: ({ cluster }) => [{ name: 'link to mariadb', link: cluster.databaseLink }],
  broker: () => [{ name: 'broker' }],
  trader: ({ accounts }) => accounts,
  // Not one that trades by hand, which could open something between the switch's last look and its `flat`.
  account: ({ accounts, copying }) => [
    ...accounts,
    ...copying.filter(({ follows, tradesToo }) => follows && !tradesToo),
  ],
};

/** Whose exits a fault may hold up. A follower also depends on its leader's host. */
const EXCUSES = {
  all: () => true,
  none: () => false,
  itsAccounts: (target, { host, leaderHost }) => [host, leaderHost].some((each) => each?.link === target.link),
  itself: (target, account) => account === target,
};
const { all, none, itsAccounts, itself } = EXCUSES;
const RESTORE = 'restore a backup';

/** Each with its weight. A kill costs a restart, so kills are few. A restore costs four, and comes once in a run. */
const FAULTS = {
  'pause an API node': [3, TARGETS.api, pause, all],
  'pause a worker': [6, TARGETS.worker, pause, all],
  'pause a host': [6, TARGETS.host, pause, itsAccounts],
  'pause MariaDB': [2, TARGETS.mariadb, pause, all],
  'pause Redis': [3, TARGETS.redis, pause, none],
  'kill an API node': [1, TARGETS.api, kill, all],
  'kill a worker': [1, TARGETS.worker, kill, all],
  'kill a host': [1, TARGETS.host, kill, itsAccounts],
  'kill a host and wipe its journal': [2, TARGETS.host, wipeJournal, itsAccounts],
  'kill MariaDB': [1, TARGETS.mariadb, kill, all],
  'kill Redis': [1, TARGETS.redis, kill, none],
  'flush Redis': [5, TARGETS.redis, flush, none],
  'cut the link to a host': [5, TARGETS.hostLink, cut, itsAccounts],
  'delay the link to a host': [5, TARGETS.hostLink, delay, itsAccounts],
  "cut a worker's link to MariaDB": [3, TARGETS.databaseLink, cut, all],
  "delay a worker's link to MariaDB": [2, TARGETS.databaseLink, delay, all],
  'upset the broker': [22, TARGETS.broker, upsetBroker, none],
  'throw and lift the kill switch': [15, TARGETS.account, throwKillSwitch, none],
  "fill a host's disk": [2, TARGETS.host, fillHostDisk('full'), none],
  "fill a host's disk, reserve included": [1, TARGETS.host, fillHostDisk('dead'), itsAccounts],
  ...(process.platform === 'linux' && { "fill MariaDB's disk": [1, TARGETS.mariadb, fillDatabaseDisk, all] }),
  "step a gateway's clock": [3, TARGETS.gateway, stepGatewayClock, all],
  "step a host's clock": [3, TARGETS.host, stepHostClock, itsAccounts],
  'rewrite comments': [4, TARGETS.trader, rewriteComments, none],
  'fill late': [4, TARGETS.trader, fillLate, none],
  'lose a terminal': [4, TARGETS.trader, loseTerminal, itself],
  [RESTORE]: [0, TARGETS.mariadb, restoreBackup, all],
};
export const FAULT_KINDS = Object.keys(FAULTS);

const FAULTS_PER_ROUND = 100;
/** The faults that excuse a wait on many accounts all begin in this first part of a round. The rest is left for P5 to judge. */
const ROUGH_PART = 0.4;

/** Every kind comes once before any comes twice. `atShare` is how much of the trading is done when the fault begins. */
export function planFaults(seed, count, among = FAULT_KINDS) {
  const dice = makeDice(seed, 'schedule');
  const weighted = among.flatMap((kind) => Array(FAULTS[kind][0]).fill(kind));
  const kinds = dice.shuffled(among).slice(0, count);
  while (kinds.length < count && weighted.length > 0) kinds.push(dice.pick(weighted));

  const rounds = Math.ceil(count / FAULTS_PER_ROUND);
  let atRound = 0;
  const plan = dice.shuffled(kinds).map((kind, nth) => {
    // A third begin with the one before, since it takes two faults to get past most defences.
    if (nth === 0 || !dice.chance(1 / 3)) atRound = ((nth + 0.5) / count) * rounds;
    const part = [all, itsAccounts].includes(FAULTS[kind][3]) ? ROUGH_PART : 1;
    return { kind, atShare: (Math.floor(atRound) + (atRound % 1) * part) / rounds };
  });
  return plan.sort((a, b) => a.atShare - b.atShare);
}

/**
 * Begins each fault when `progress()` reaches its share, so that it meets traffic on a machine of any speed.
 * A target has one fault at a time. Resolves, when all are healed, with those that were carried out.
 */
export async function inflict(plan, { seed, progress, isOver, ...scene }) {
  const [done, errors, lines] = [[], [], new Map()];
  const goesOn = () => !isOver() && errors.length === 0;

  for (const [nth, { kind, atShare }] of plan.entries()) {
    while (progress() < atShare && goesOn()) await sleep(20);
    const [, targetsIn, act, excuse] = FAULTS[kind];
    const dice = makeDice(seed, 'fault', nth);
    const target = dice.pick(targetsIn(scene));
    const carryOut = async () => {
      if (!goesOn()) return;
      if (target.running === false) throw new Error(`${target.name} ended by itself:\n${target.tail()}`);
      const fromMs = Date.now();
      const facts = await act(target, { ...scene, dice });
      const excuses = [...scene.accounts, ...scene.copying].filter((account) => excuse(target, account));
      done.push({
        kind,
        target: target.name,
        fromMs,
        toMs: Date.now(),
        excuses: excuses.map(({ name }) => name),
        ...facts,
      });
    };
    // A restore has no other fault beside it. With a wiped journal, for one, the docs promise nothing.
    const before = Promise.all(kind === RESTORE ? lines.values() : [lines.get(target.name)]);
    const line = before.then(carryOut).catch((error) => errors.push(error));
    lines.set(target.name, line);
    if (kind === RESTORE) await line;
  }
  await Promise.all(lines.values());
  if (errors.length > 0) throw errors[0];
  return done;
}
