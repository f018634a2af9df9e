/** What accounts that do nothing cost, and whether they slow one that trades. */
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { nameKeyOf } from '../../dist/accounts/unique-names.js';
import { newId } from '../../dist/platform/ids.js';
import { bodyOf } from '../support/client.mjs';
import { eventually } from '../support/eventually.mjs';
import { atMost, cpuS, latencies, residentMb, round } from './measure.mjs';
import { orderCalls } from './orders.mjs';

const [FEW, MANY] = [10, 10_000];
/** Longer than a minute, which is how often hosts report equity. */
const IDLE_S = 62;
/** A gateway that starts runs every recurring task, the hourly ones too, and checks each account's trade record. */
const START_S = 20;
const PATIENCE = { timeoutMs: 300_000, intervalMs: 1000 };

export async function idleAccounts({ stack, floor, paperAccounts }) {
  const { rest } = await orderCalls(stack, await paperAccounts(FEW));
  const measure = () => latencies({ floor, rest }, { blocks: 5, blockSize: 100 });
  await latencies({ floor, rest }, { blocks: 1, blockSize: 1500 });
  const few = await measure();

  // Their prices move, as those of real accounts do.
  const [model] = await paperAccounts(1, { prices: {} });
  const opening = await costOf(stack, () => openCopies(stack, model, MANY - FEW - 1));
  const many = await measure();

  await stack.gateway.stop();
  const start = await costOf(stack, async () => {
    await stack.gateway.start();
    await stack.ready();
    await sleep(START_S * 1000);
  });
  const idle = await costOf(stack, () => sleep(IDLE_S * 1000));
  await expectConnected(stack, MANY);

  const coresOver = (...costs) => sum(costs.map(({ cpu }) => cpu.gateway)) / sum(costs.map(({ seconds }) => seconds));
  const orderRatio = many.rest.medianMs / many.floor.medianMs / (few.rest.medianMs / few.floor.medianMs);
  const orderRow = (run) => ({ 'floor, ms': round(run.floor.medianMs), 'order, ms': round(run.rest.medianMs) });
  console.table({ [`${FEW} accounts`]: orderRow(few), [`${MANY} accounts`]: orderRow(many) });
  return {
    figures: { 'opening them': rowOf(opening), 'a start with them': rowOf(start), idle: rowOf(idle) },
    targets: {
      [`gateway with ${MANY} idle accounts, MB`]: atMost(idle.mb.gateway, 500),
      'the same while it opens them or starts, MB': atMost(Math.max(opening.mb.gateway, start.mb.gateway), 500),
      [`gateway with ${MANY} idle accounts, cores`]: atMost(coresOver(idle), 0.25),
      'the same with its start and every recurring task, cores': atMost(coresOver(start, idle), 0.25),
      [`order with ${MANY} accounts / with ${FEW}`]: atMost(orderRatio, 1.2),
    },
  };
}

/**
 * Stores copies of an account's row, which is quicker than a call for each. The gateway then starts their terminals, as
 * it does after a host's reboot, and records their first deposits.
 */
export async function openCopies(stack, model, count) {
  const [row] = await stack.sql('SELECT * FROM accounts WHERE id = ?', [model.id]);
  const settings = typeof row.settings === 'string' ? row.settings : JSON.stringify(row.settings);
  const copies = Array.from({ length: count }, (_, index) => {
    const [login, name] = [String(1_000_000 + index), `Idle ${index}`];
    return Object.values({ ...row, id: newId('acc'), login, name, name_key: nameKeyOf(name), settings });
  });
  await stack.sql('INSERT INTO accounts (??) VALUES ?', [Object.keys(row), copies]);
  // Any change of an account has the gateway look at them all.
  await bodyOf(model.post('/restart'));
  await eventually(async () => {
    const [{ left }] = await stack.sql(
      'SELECT (SELECT COUNT(*) FROM accounts) - COUNT(*) AS `left` FROM account_records WHERE complete',
    );
    if (left > 0) throw new Error(`${left} accounts have no trade record yet.`);
  }, PATIENCE);
}

/** The figures mean nothing unless every terminal is running. */
async function expectConnected(stack, count) {
  const [{ accounts }] = (await stack.cli('hosts', 'list', '--json')).json;
  if (accounts.connected !== count) throw new Error(`Of ${count} accounts, ${accounts.connected} are connected.`);
}

/** Each process's processor time over `work`, and the most memory that it had at any second. */
export async function costOf(stack, work) {
  const [{ pidFile }] = await stack.sql('SELECT @@pid_file AS pidFile');
  const mariaDb = { pid: Number(readFileSync(pidFile, 'utf8')), running: true };
  const processes = Object.entries({ gateway: stack.gateway, host: stack.host, MariaDB: mariaDb });
  const each = (read) =>
    Object.fromEntries(processes.map(([name, { pid, running }]) => [name, running ? read(pid, name) : 0]));
  const questions = async () => Number((await stack.sql("SHOW GLOBAL STATUS LIKE 'Questions'"))[0].Value);

  const [queriesBefore, cpuBefore, startedMs] = [await questions(), each(cpuS), performance.now()];
  let mb = each(residentMb);
  const sampling = setInterval(() => (mb = each((pid, name) => Math.max(mb[name], residentMb(pid)))), 1000);
  await work().finally(() => clearInterval(sampling));
  return {
    seconds: (performance.now() - startedMs) / 1000,
    cpu: each((pid, name) => cpuS(pid) - cpuBefore[name]),
    mb,
    queries: (await questions()) - queriesBefore,
  };
}

export function rowOf({ seconds, cpu, mb, queries }) {
  const columns = Object.keys(cpu).flatMap((name) => [
    [`${name}, cores`, round(cpu[name] / seconds, 3)],
    [`${name}, MB`, round(mb[name], 0)],
  ]);
  return { seconds: round(seconds, 0), ...Object.fromEntries(columns), queries };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
