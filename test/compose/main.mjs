/**
 * `npm run test:compose`: Fillgate with the settings of docker/compose.yaml, on the MySQL and the Node of its images.
 * There is no Docker here, so only hosts, ports and folders differ. The steps build on each other.
 */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createHook } from '../hooks/hook-client.mjs';
import { accountClient, apiClient, bodyOf } from '../support/client.mjs';
import { query } from '../support/database.mjs';
import { eventually } from '../support/eventually.mjs';
import { freePort } from '../support/ports.mjs';
import { Program } from '../support/program.mjs';
import { makeScratch } from '../support/scratch.mjs';
import { step } from '../support/step.mjs';
import { MYSQL_VERSION, NODE_VERSION, readComposeFile } from './compose-file.mjs';
import { startMySql, startRedis } from './services.mjs';

/** What TradingView posts, and the position that each must open. The first is a strategy alert's default message. */
const ALERTS = [
  ['order buy @ 3 filled on EURUSD. New strategy position is 3', 'buy 0.3 EURUSD'],
  ['{"action": "open", "symbol": "FX:GBPUSD", "side": "buy", "lots": 0.03}', 'buy 0.03 GBPUSD'],
];
const ORDER = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };

/** This machine, by a name that Fillgate does not take for it. It must be as wary of it as of Compose's `mysql`. */
const OTHER_HOST = '127.1';

const scratch = makeScratch();
try {
  await check(process.argv[2]);
} finally {
  await scratch.remove();
}

async function check(mysqld) {
  const { services, networks } = readComposeFile(scratch.path);
  const mysql = await startMySql(mysqld, services.mysql, scratch.path);
  const redis = await startRedis(services.redis, scratch.path);

  const { environment } = services.gateway;
  const changed = (url, parts) => Object.assign(new URL(url), parts).href;
  const env = {
    ...environment,
    DATABASE_URL: changed(environment.DATABASE_URL, { hostname: OTHER_HOST, port: mysql.port }),
    REDIS_URL: changed(environment.REDIS_URL, { hostname: '127.0.0.1', port: redis.port }),
    DATA_DIR: join(scratch.path, 'data'),
    PORT: await freePort(),
  };
  const databaseUrl = (parts) => changed(env.DATABASE_URL, parts);
  const program = (args, DATABASE_URL = env.DATABASE_URL) =>
    new Program({
      name: `fillgate ${args[0]}`,
      args,
      env: { ...env, DATABASE_URL },
      cwd: scratch.path,
      isReady: ({ stderr }) => stderr.includes('Fillgate is up'),
    });

  /** Any login would hide a fault from the next one, so each command meets an empty password cache. */
  async function runCold(args, url, expectedCode = 0) {
    await mysql.emptyPasswordCache();
    const command = program(args, url);
    assert.equal((await command.run()).code, expectedCode, command.tail());
    assert(!command.log.includes(services.mysql.environment.MYSQL_PASSWORD), 'The password is shown');
    return command;
  }

  const up = program(['up']);
  const url = `http://127.0.0.1:${env.PORT}`;
  const ready = () => eventually(() => bodyOf(apiClient(url).get('/health/ready')), { timeoutMs: 60_000 });
  let key, account;
  async function fillOrder(idempotencyKey) {
    const { request } = await bodyOf(account.placeOrder(ORDER, { key: idempotencyKey }));
    const { state, result } = await account.settled(request);
    assert.deepEqual([state, result.volume], ['completed', ORDER.volume]);
  }

  const [{ version, plugin }] = await mysql.sql(`SELECT VERSION() AS version, plugin FROM mysql.user WHERE host = '%'`);
  await step(`MySQL is ${version}, its account has ${plugin}, and Node is ${process.versions.node}`, () => {
    assert(version.startsWith(`${MYSQL_VERSION}.`) && process.versions.node.startsWith(`${NODE_VERSION}.`));
    assert.equal(plugin, 'caching_sha2_password');
  });

  await step("Only Compose's own containers can come between the gateway and MySQL", () => {
    assert.equal(services.mysql.ports, undefined);
    for (const name of services.mysql.networks) assert.equal(networks[name].internal, true);
  });

  await step("The gateway is MySQL's first client: it migrates and fills an order", async () => {
    await up.start();
    const welcome = JSON.parse(readFileSync(join(env.DATA_DIR, 'welcome.json'), 'utf8'));
    key = welcome.api_key;
    account = accountClient(url, key, welcome.account);
    await fillOrder('first');
    assert.equal((await bodyOf(apiClient(url).get('/health/ready'))).checks.redis, true);
  });

  await step("TradingView's default strategy alert is filled, and so is one in JSON", async () => {
    const targets = [{ account, settings: { lotsPerContract: 0.1 } }];
    const hook = await createHook({ url, key, api: apiClient(url, key) }, { targets });
    for (const [message, position] of ALERTS) {
      const before = (await account.positions()).map(({ ticket }) => ticket);
      const alert = await hook.run(message);
      const opened = (await account.positions()).filter(({ ticket }) => !before.includes(ticket));
      const described = opened.map(({ type, volume, symbol }) => `${type} ${volume} ${symbol}`);
      assert.deepEqual([alert.deliveries[0].state, described], ['done', [position]], JSON.stringify(alert));
    }
  });

  await step('The trade record lists, adds up and measures these trades', async () => {
    const read = (path) => bodyOf(apiClient(url, key).get(`/v1/${path}`));
    const { items: open } = await read('trades?state=open');
    for (const { position } of open) await bodyOf(account.close(position));
    const { items: closed } = await read('trades?state=closed&symbol=eur/usd');
    const { net, transfers, trades, gaps } = await read('performance');
    const { balance } = await bodyOf(account.get(''));
    assert.deepEqual([open.length, closed.length, trades, gaps], [3, 2, 3, undefined]);
    assert.equal((net + transfers).toFixed(2), balance.toFixed(2));
    assert.equal((await read(`trades/${closed[0].id}`)).fills.length, 2);
    assert.equal((await read('execution')).orders, 6);
    assert.equal((await read(`hooks/${open[0].source.id}/alerts`)).items.length, ALERTS.length);
  });

  await step('An order that offers HTTP/2 is filled', async () => {
    const offer = { Connection: 'Upgrade, HTTP2-Settings', Upgrade: 'h2c', 'HTTP2-Settings': '' };
    const { request } = await bodyOf(account.placeOrder(ORDER).set(offer));
    assert.equal((await account.settled(request)).state, 'completed');
  });

  await step('After a restart of MySQL the running gateway logs in again and fills an order', async () => {
    await mysql.restart();
    await ready();
    await fillOrder('after the restart');
  });

  await step('The doctor logs in', async () => {
    await up.stop();
    await mysql.emptyPasswordCache();
    const doctor = program(['doctor']);
    // There is no Caddy to answer at that address.
    delete doctor.env.PUBLIC_URL;
    await doctor.run();
    assert.match(doctor.stdout, /^ok +MySQL/m);
  });

  await step('Backup and restore log in, and the restored gateway knows the first order', async () => {
    const { file } = JSON.parse((await runCold(['backup', '--json'])).stdout);
    await runCold(['restore', file]);
    await mysql.emptyPasswordCache();
    await up.start();
    assert.equal((await bodyOf(account.placeOrder(ORDER, { key: 'first' }))).replayed, true);
    assert.equal((await bodyOf(apiClient(url, key).get('/v1/performance'))).trades, 3);
    await up.stop();
  });

  await step('The other URLs of the docs log in', async () => {
    const example = /^#DATABASE_URL=(.+)$/m.exec(readFileSync(join(import.meta.dirname, '../../.env.example')))[1];
    const { hostname, search } = new URL(example);
    await runCold(['migrate'], databaseUrl({ hostname, search }));
    await runCold(['backup'], databaseUrl({ hostname: 'localhost', search: '' }));
    await runCold(
      ['migrate'],
      databaseUrl({ search: `ssl=${encodeURIComponent(JSON.stringify({ ca: mysql.pem('ca') }))}` }),
    );
    await runCold(
      ['migrate'],
      databaseUrl({ search: `serverPublicKey=${encodeURIComponent(mysql.pem('public_key'))}` }),
    );
  });

  await step('A login that fails names its cure', async () => {
    const cures = [
      ['migrate', { search: '' }, /allowPublicKeyRetrieval=true/],
      ['backup', { search: '' }, /allowPublicKeyRetrieval=true/],
      ['migrate', { hostname: '127.0.0.1', search: 'allowPublicKeyRetrieval=false' }, /allowPublicKeyRetrieval=true/],
      ['migrate', { password: 'wrong' }, /Check the user and the password/],
      ['migrate', { pathname: '/other' }, /grant the user/],
      ['migrate', { search: 'ssl={}' }, /certificate authority/],
    ];
    for (const [command, parts, cure] of cures)
      assert.match((await runCold([command], databaseUrl(parts), 1)).stderr, cure);
  });

  await step("The gateway does not start on a URL that works only until MySQL's next restart", async () => {
    await query(env.DATABASE_URL, 'SELECT 1');
    const bare = databaseUrl({ search: '' });
    const serve = program(['serve'], bare);
    assert.equal((await serve.run()).code, 1);
    assert.match(serve.stderr, /until it restarts.*allowPublicKeyRetrieval=true/s);
    // A command needs only this one login, and may be the kill switch.
    assert.equal((await program(['migrate'], bare).run()).code, 0);
  });
}
