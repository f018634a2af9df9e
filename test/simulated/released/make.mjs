/**
 * Makes the files beside this script: what release 0.1.0 had stored when it was killed in the middle of its work.
 *
 *   mkdir ../release && git archive b30786e | tar -x -C ../release
 *   (cd ../release && npm ci && npm run build)
 *   node test/simulated/released/make.mjs ../release
 */
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { escape } from 'mysql2';

const fromRelease = (path) => import(pathToFileURL(resolve(process.argv[2], path)).href);
const { startStack } = await fromRelease('test/support/stack.mjs');
const { eventually } = await fromRelease('test/support/eventually.mjs');
const { createHook } = await fromRelease('test/hooks/hook-client.mjs');

const BUY = { action: 'open', symbol: 'FX:EURUSD', side: 'buy', lots: 1 };
const QUARTERS = [10, 20, 30, 40].map((pips) => ({ pips, part: 25 }));

const stack = await startStack({ env: { SECRET_KEY: '0'.repeat(64) } });
try {
  const scenes = { ladder: await halfDoneLadder(), exit: await waitingExit(), pending: await pendingLadder() };
  await Promise.all(stack.processes.map((program) => program.kill()));

  const facts = { killedAt: new Date(), secretKey: stack.env.SECRET_KEY, apiKey: stack.key, ...scenes };
  writeFileSync(join(import.meta.dirname, 'facts.json'), `${JSON.stringify(facts, null, 2)}\n`);
  writeFileSync(join(import.meta.dirname, 'database.sql'), await dump());
  rmSync(join(import.meta.dirname, 'host'), { recursive: true, force: true });
  // A host makes its pairing anew.
  const filter = (path) => basename(path) !== 'pairing.txt';
  cpSync(join(stack.dataDir, 'host'), join(import.meta.dirname, 'host'), { recursive: true, filter });
} finally {
  await stack.stop();
}

async function hooked(margin_mode) {
  const account = await stack.paperAccount({ margin_mode });
  const hook = await createHook(stack, { targets: [account] });
  const facts = async () => ({
    account: account.id,
    hook: { id: hook.id, url: hook.url },
    sends: await account.sends(),
  });
  return { account, hook, facts };
}

function until(read, isThere) {
  return eventually(async () => {
    const found = await read();
    if (!isThere(found)) throw new Error(`Not yet: ${JSON.stringify(found)}`);
  });
}

/** Two of four rungs are closed, and the stop has been trailed. */
async function halfDoneLadder() {
  const { account, hook, facts } = await hooked('hedging');
  await hook.run({ ...BUY, tp: QUARTERS, trailing: { distance: 50 } });
  await account.setPrice('EURUSD', 1.1011, 1.1012);
  await until(account.positions, ([{ volume, sl }]) => volume === 0.75 && sl === 1.0961);
  await account.setPrice('EURUSD', 1.1021, 1.1022);
  await until(account.positions, ([{ volume, sl }]) => volume === 0.5 && sl === 1.0971);
  return facts();
}

/** The exit was accepted while the terminal had lost its link to the broker. */
async function waitingExit() {
  const { account, hook, facts } = await hooked('netting');
  await hook.run(BUY);
  const before = await facts();
  await account.inject('link_down');
  const { alert } = (await hook.fire({ action: 'close', symbol: BUY.symbol })).body;
  await until(
    () => hook.alert(alert),
    ({ deliveries }) => deliveries[0].reason === 'account_not_connected',
  );
  return { ...before, alert };
}

/** A limit order, whose ladder waits for the fill. */
async function pendingLadder() {
  const { hook, facts } = await hooked('netting');
  await hook.run({ ...BUY, entry: { type: 'limit', price: 1.099 }, tp: QUARTERS });
  return facts();
}

/** One statement on each line. */
async function dump() {
  const statements = [];
  for (const [table] of (await stack.sql('SHOW TABLES')).map(Object.values)) {
    const [created] = await stack.sql(`SHOW CREATE TABLE ${table}`);
    statements.push(created['Create Table'].replace(/\n\s*/g, ' '));
    for (const row of await stack.sql(`SELECT * FROM ${table}`)) {
      const values = Object.values(row).map((value) => (Buffer.isBuffer(value) ? value.toString() : value));
      statements.push(`INSERT INTO ${table} VALUES (${escape(values, true, 'Z')})`);
    }
  }
  return statements.map((statement) => `${statement};\n`).join('');
}
