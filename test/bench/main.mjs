/** `npm run bench [-- PART...]`. Its method and current figures are in docs/performance.md. */
import { cpus } from 'node:os';
import { join } from 'node:path';
import { startMt5Stack } from '../mt5/start-stack.mjs';
import { freePort } from '../support/ports.mjs';
import { Program } from '../support/program.mjs';
import { alerts } from './alerts.mjs';
import { copier } from './copier.mjs';
import { day } from './day.mjs';
import { followedAccounts } from './followed-accounts.mjs';
import { guard } from './guard.mjs';
import { idleAccounts } from './idle-accounts.mjs';
import { idleQueries } from './idle-queries.mjs';
import { killSwitch } from './kill-switch.mjs';
import { leaderboard } from './leaderboard.mjs';
import { post } from './measure.mjs';
import { ORDER, orders } from './orders.mjs';
import { overload } from './overload.mjs';
import { paperHistory } from './paper-history.mjs';
import { reaction } from './reaction.mjs';
import { record } from './record.mjs';
import { sidecarHop } from './sidecar-hop.mjs';
import { storedRows } from './stored-rows.mjs';
import { strangers } from './strangers.mjs';
import { stream } from './stream.mjs';
import { trades } from './trades.mjs';
import { triggers } from './triggers.mjs';
import { trips } from './trips.mjs';
import { withoutRedis } from './without-redis.mjs';

/** Each resolves with `{ figures, targets }`. */
const PARTS = {
  orders,
  trips,
  alerts,
  trades,
  sidecar: sidecarHop,
  kill: killSwitch,
  idle: idleAccounts,
  queries: idleQueries,
  stored: storedRows,
  overload,
  strangers,
  stream,
  guard,
  reaction,
  followed: followedAccounts,
  triggers,
  copier,
  leaderboard,
  record,
  'no-redis': withoutRedis,
  paper: paperHistory,
  day,
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (!asked.every((name) => name in PARTS)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);

const targets = {};
for (const name of asked) {
  console.error(`Measuring ${name}...`);
  const result = await onFreshStack(PARTS[name]);
  console.table(result.figures);
  if (Object.keys(result.targets).length > 0) console.table(result.targets);
  Object.assign(targets, result.targets);
}
if (asked.length > 1) console.table(targets);

/** So that no part pays for what another left behind. */
async function onFreshStack(part) {
  const stack = await startMt5Stack({
    env: { RATE_LIMIT_PER_MINUTE: 100_000_000, COMPETITIONS: part === leaderboard },
  });
  let server;
  try {
    if (part === PARTS[asked[0]]) await describeMachine(stack);
    server = await startFloor(stack);
    const floor = async () => {
      if (!(await post(server.url, {}, ORDER)).id) throw new Error('The floor stored no row.');
    };
    floor.pid = server.pid;
    const paperAccounts = async (count, settings) => {
      const accounts = [];
      while (accounts.length < count) accounts.push(await stack.paperAccount({ balance: 1e9, ...settings }));
      return accounts;
    };
    return await part({ stack, floor, paperAccounts });
  } finally {
    await server?.kill();
    await stack.stop();
  }
}

async function describeMachine(stack) {
  const [{ version, flush }] = await stack.sql(
    'SELECT VERSION() AS version, @@innodb_flush_log_at_trx_commit AS flush',
  );
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, ${version}`);
  console.log(`innodb_flush_log_at_trx_commit = ${flush}`);
}

async function startFloor(stack) {
  const port = await freePort();
  const program = new Program({
    name: 'floor',
    script: join(import.meta.dirname, 'floor.mjs'),
    args: [],
    env: { DATABASE_URL: stack.env.DATABASE_URL, PORT: port },
    cwd: stack.folder,
    isReady: ({ stdout }) => stdout.includes('listening'),
  });
  await program.start();
  return Object.assign(program, { url: `http://127.0.0.1:${port}/` });
}
