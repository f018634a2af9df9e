/** Compose's MySQL and Redis as plain processes on loopback, with the options and accounts of their containers. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { escape, escapeId } from 'mysql2';
import { writePidFile } from '../../dist/cli/servers/pid-file.js';
import { query } from '../support/database.mjs';
import { eventually } from '../support/eventually.mjs';
import { freePort } from '../support/ports.mjs';

const START = { timeoutMs: 120_000 };

/** The scratch folder's janitor ends it, if nothing else has. */
function launch(scratchPath, program, args, env = {}) {
  const child = spawn(program, args, { cwd: scratchPath, env: { ...process.env, ...env }, stdio: 'ignore' });
  writePidFile(join(scratchPath, `${child.pid}.pid`), child.pid);
  return child;
}

export async function startMySql(mysqld, { command, environment }, scratchPath) {
  const port = await freePort();
  const [data, socket, log] = ['mysql', 'mysql.sock', 'mysql.log'].map((name) => join(scratchPath, name));
  const options = [
    '--no-defaults',
    `--datadir=${data}`,
    `--socket=${socket}`,
    `--log-error=${log}`,
    '--bind-address=127.0.0.1',
    `--port=${port}`,
    '--mysqlx=OFF',
    ...(process.getuid() === 0 ? ['--user=root'] : []),
    ...command,
  ];
  // As root on the socket, so that no login but Fillgate's own fills the password cache of its account.
  const sql = (statement) => query(`mysql://root@localhost/?socketPath=${encodeURIComponent(socket)}`, statement);
  let server;

  async function start() {
    server = launch(scratchPath, mysqld, options);
    await eventually(() => sql('SELECT 1'), START).catch((cause) => {
      throw new Error(`MySQL did not start:\n${readFileSync(log, 'utf8')}`, { cause });
    });
  }

  writeFileSync(log, '');
  execFileSync(mysqld, [...options, '--initialize-insecure'], { timeout: START.timeoutMs });
  await start();
  // What the image makes of its environment at the first start.
  const [database, user] = [escapeId(environment.MYSQL_DATABASE), `${escape(environment.MYSQL_USER)}@'%'`];
  await sql(`CREATE DATABASE ${database}`);
  await sql(`CREATE USER ${user} IDENTIFIED BY ${escape(environment.MYSQL_PASSWORD)}`);
  await sql(`GRANT ALL ON ${database}.* TO ${user}`);

  return {
    port,
    sql,
    /** One of the keys or certificates that the server made for itself. */
    pem: (name) => readFileSync(join(data, `${name}.pem`), 'utf8'),
    emptyPasswordCache: () => sql('FLUSH PRIVILEGES'),
    async restart() {
      server.kill('SIGTERM');
      await once(server, 'exit');
      await start();
    },
  };
}

export async function startRedis({ command: [shell, flag, script], environment }, scratchPath) {
  const port = await freePort();
  const onLoopback = script.replace('redis-server -', `redis-server - --bind 127.0.0.1 --port ${port}`);
  if (onLoopback === script) throw new Error("compose.yaml starts Redis in a way that this test doesn't know");
  launch(scratchPath, shell, [flag, onLoopback], environment);
  return { port };
}
