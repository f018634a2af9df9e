/** What can go wrong, and the seeded schedule of it. */
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { SEND_FAULTS } from '../../dist/protocol/paper.js';
import { eventually } from '../support/eventually.mjs';
import { PATIENCE } from './cluster.mjs';
import { makeDice } from './dice.mjs';

/** Not `frozen`: the books would give the end of the freeze as the time of a send that was made before it. */
const BROKER_FAULTS = [...SEND_FAULTS, 'read_none', 'link_down', 'terminal_restart', 'market_closed'];
/** Below the settling time, as it is at a real broker. Otherwise a presumed close and its retry could both trade. */
const MAX_BROKER_DELAY_MS = 600;
const ACCOUNTS_HIT = 3;

/** Most are brief. Some outlast an entry's deadline, BullMQ's lock and a watcher's lease. */
const durationMs = (dice) => (dice.chance(0.2) ? dice.between(2200, 5000) : dice.between(100, 900));

async function pause(target, { dice }) {
  target.pause();
  await sleep(durationMs(dice));
  target.resume();
}

async function kill(target, { cluster }) {
  await target.kill();
  await cluster.revive(target);
}

export async function wipeJournal(host, { cluster }) {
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

const throwKillSwitch = (account, { clients, dice }) =>
  clients.withKillSwitch(account, dice, () => sleep(dice.between(500, 3000)));

const TARGETS = {
  api: ({ cluster }) => cluster.apis,
  worker: ({ cluster }) => cluster.workers,
  host: ({ cluster }) => cluster.hosts,
  mariadb: ({ cluster }) => [cluster.mariadb],
  redis: ({ cluster }) => [cluster.redis],
  hostLink: ({ cluster }) => cluster.hosts.map(({ name, link }) => ({ name: `link to ${name}`, link })),
  databaseLink: ({ cluster }) => [{ name: 'link to mariadb', link: cluster.databaseLink }],
  broker: () => [{ name: 'broker' }],
  // Not one that trades by hand, which could open something between the switch's last look and its `flat`.
  account: ({ accounts, copying }) => [
    ...accounts,
    ...copying.filter(({ follows, tradesToo }) => follows && !tradesToo),
  ],
};

/** Each with its weight. A kill costs a restart, so kills are few. */
const FAULTS = {
  'pause an API node': [3, TARGETS.api, pause],
  'pause a worker': [6, TARGETS.worker, pause],
  'pause a host': [4, TARGETS.host, pause],
  'pause MariaDB': [2, TARGETS.mariadb, pause],
  'pause Redis': [2, TARGETS.redis, pause],
  'kill an API node': [1, TARGETS.api, kill],
  'kill a worker': [1, TARGETS.worker, kill],
  'kill a host': [1, TARGETS.host, kill],
  'kill a host and wipe its journal': [2, TARGETS.host, wipeJournal],
  'kill MariaDB': [1, TARGETS.mariadb, kill],
  'kill Redis': [1, TARGETS.redis, kill],
  'flush Redis': [3, TARGETS.redis, flush],
  'cut the link to a host': [4, TARGETS.hostLink, cut],
  'delay the link to a host': [4, TARGETS.hostLink, delay],
  "cut a worker's link to MariaDB": [3, TARGETS.databaseLink, cut],
  "delay a worker's link to MariaDB": [2, TARGETS.databaseLink, delay],
  'upset the broker': [12, TARGETS.broker, upsetBroker],
  'throw and lift the kill switch': [10, TARGETS.account, throwKillSwitch],
};
export const FAULT_KINDS = Object.keys(FAULTS);
/** These are no excuse for an exit that waits. */
export const LEAVE_FILLGATE_UP = [
  'pause Redis',
  'kill Redis',
  'flush Redis',
  'upset the broker',
  'throw and lift the kill switch',
];

/** Every kind comes once before any comes twice. `atShare` is how much of the trading is done when the fault begins. */
export function planFaults(seed, count) {
  const dice = makeDice(seed, 'schedule');
  const weighted = FAULT_KINDS.flatMap((kind) => Array(FAULTS[kind][0]).fill(kind));
  const kinds = dice.shuffled(FAULT_KINDS).slice(0, count);
  while (kinds.length < count) kinds.push(dice.pick(weighted));

  let atShare = 0;
  return dice.shuffled(kinds).map((kind, nth) => {
    // A third begin with the one before, since it takes two faults to get past most defences.
    if (nth === 0 || !dice.chance(1 / 3)) atShare = (nth + 0.5) / count;
    return { kind, atShare };
  });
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
    const [, targetsIn, act] = FAULTS[kind];
    const dice = makeDice(seed, 'fault', nth);
    const target = dice.pick(targetsIn(scene));
    const carryOut = async () => {
      if (!goesOn()) return;
      if (target.running === false) throw new Error(`${target.name} ended by itself:\n${target.tail()}`);
      const fromMs = Date.now();
      await act(target, { ...scene, dice });
      done.push({ kind, target: target.name, fromMs, toMs: Date.now() });
    };
    const before = lines.get(target.name) ?? Promise.resolve();
    lines.set(
      target.name,
      before.then(carryOut).catch((error) => errors.push(error)),
    );
  }
  await Promise.all(lines.values());
  if (errors.length > 0) throw errors[0];
  return done;
}
