/** What each process of a stack spends on a call. */
import { readFileSync } from 'node:fs';
import { cpuS, round } from './measure.mjs';

export async function mariaDbPid(stack) {
  const [{ pidFile }] = await stack.sql('SELECT @@pid_file AS pidFile');
  return Number(readFileSync(pidFile, 'utf8'));
}

export async function statementCount(stack) {
  return Number((await stack.sql("SHOW GLOBAL STATUS LIKE 'Questions'"))[0].Value);
}

/** Each process's processor time in ms, and the SQL statements, over `work`, divided by `count`. */
export async function costPer(stack, floor, count, work) {
  const pids = Object.entries({
    gateway: stack.gateway.pid,
    MariaDB: await mariaDbPid(stack),
    host: stack.host.pid,
    Redis: Number(/process_id:(\d+)/.exec(await stack.redis.command('INFO', 'server'))[1]),
    floor: floor.pid,
    client: process.pid,
  });
  const [statementsBefore, beforeS] = [await statementCount(stack), pids.map(([, pid]) => cpuS(pid))];
  await work();
  const spentMs = pids.map(([name, pid], index) => [name, ((cpuS(pid) - beforeS[index]) * 1000) / count]);
  const all = spentMs.reduce((total, [, ms]) => total + ms, 0);
  const statements = ((await statementCount(stack)) - statementsBefore) / count;
  return Object.fromEntries([...spentMs, ['all', all], ['SQL', statements]].map(([name, n]) => [name, round(n)]));
}

/** For `count` calls from `clients` callers at once. `call` gets the index of its caller. */
export function costPerCall(stack, floor, call, { count, clients }) {
  let left = count;
  const client = async (_, index) => {
    while (left-- > 0) await call(index);
  };
  return costPer(stack, floor, count, () => Promise.all(Array.from({ length: clients }, client)));
}
