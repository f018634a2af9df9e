import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { createConnection } from 'mysql2/promise';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runningMariaDbUrl, startMariaDb } from './mariadb.js';
import { writePidFile } from './pid-file.js';
import { restartDelayMs } from './private-server.js';
import { runningRedisUrl, startRedis } from './redis.js';
import { serverFiles } from './server-files.js';

vi.setConfig({ testTimeout: 120_000, hookTimeout: 60_000 });

/** Far too long for a socket, and with spaces. */
function awkwardDataDir() {
  const root = mkdtempSync(join(tmpdir(), 'fillgate-servers-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const dataDir = join(root, 'My Données', 'long name '.repeat(15) + 'data');
  mkdirSync(dataDir, { recursive: true });
  return dataDir;
}

async function started(start, dataDir) {
  const server = await start(dataDir, pino({ level: 'silent' }));
  onTestFinished(() => server.stop());
  return server;
}

async function query(url, sql) {
  const connection = await createConnection(url);
  const [rows] = await connection.query(sql).finally(() => connection.end());
  return rows;
}

const pidOf = (name, dataDir) => JSON.parse(readFileSync(serverFiles(name, dataDir).pidFile, 'utf8')).pid;

describe('a private MariaDB', () => {
  it('is durable, off the network, and keeps its data and its URL from start to start', async () => {
    const dataDir = awkwardDataDir();
    const first = await started(startMariaDb, dataDir);
    const settings = `SELECT @@innodb_flush_log_at_trx_commit AS flush, @@skip_networking AS offline,
      @@character_set_database AS charset, DATABASE() AS name`;
    expect(await query(first.url, settings)).toEqual([{ flush: 1, offline: 1, charset: 'utf8mb4', name: 'fillgate' }]);
    expect(await runningMariaDbUrl(dataDir)).toBe(first.url);
    await query(first.url, 'CREATE TABLE kept AS SELECT 7 AS n');
    await first.stop();
    expect(await runningMariaDbUrl(dataDir)).toBeUndefined();

    const second = await started(startMariaDb, dataDir);
    expect(second.url).toBe(first.url);
    expect(await query(second.url, 'SELECT n FROM kept')).toEqual([{ n: 7 }]);
  });

  it('redoes a first initialisation that was cut short', async () => {
    const dataDir = awkwardDataDir();
    mkdirSync(join(dataDir, 'mariadb.draft-abc123/mysql'), { recursive: true });
    const { url } = await started(startMariaDb, dataDir);
    expect(await query(url, 'SHOW TABLES')).toEqual([]);
    expect(readdirSync(dataDir)).toEqual(['mariadb', 'mariadb.log', 'mariadb.pid']);
  });

  it('comes back with its commits after being killed', async () => {
    const dataDir = awkwardDataDir();
    const { url } = await started(startMariaDb, dataDir);
    await query(url, 'CREATE TABLE kept AS SELECT 7 AS n');
    const killed = pidOf('mariadb', dataDir);
    process.kill(killed, 'SIGKILL');
    expect(await vi.waitFor(() => query(url, 'SELECT n FROM kept'), 60_000)).toEqual([{ n: 7 }]);
    expect(pidOf('mariadb', dataDir)).not.toBe(killed);
  });

  it('shows its log when it cannot start, and leaves damaged data as it is', async () => {
    const dataDir = awkwardDataDir();
    mkdirSync(join(dataDir, 'mariadb/mysql'), { recursive: true });
    writeFileSync(join(dataDir, 'mariadb/ibdata1'), 'damaged');
    await expect(started(startMariaDb, dataDir)).rejects.toThrow(/MariaDB did not start[^]*\[ERROR\] InnoDB/);
    expect(readFileSync(join(dataDir, 'mariadb/ibdata1'), 'utf8')).toBe('damaged');
    expect(existsSync(serverFiles('mariadb', dataDir).runFolder)).toBe(false);
  });
});

describe('a private Redis', () => {
  it('takes ioredis by its URL, and neither saves nor evicts', async () => {
    const dataDir = awkwardDataDir();
    const { url } = await started(startRedis, dataDir);
    const redis = new Redis(url);
    onTestFinished(() => redis.disconnect());
    const setting = async (name) => Object.values(await redis.config('GET', name)).at(-1);
    const values = await Promise.all(['save', 'appendonly', 'maxmemory-policy', 'port'].map(setting));
    expect(values).toEqual(['', 'no', 'noeviction', '0']);
    expect(await runningRedisUrl(dataDir)).toBe(url);
  });

  it('is not found for a data folder that does not exist', async () => {
    expect(await runningRedisUrl(join(awkwardDataDir(), 'absent'))).toBeUndefined();
  });
});

describe('any private server', () => {
  it('keeps its socket from other users, and leaves neither it nor a process behind', async () => {
    const dataDir = awkwardDataDir();
    const server = await started(startRedis, dataDir);
    const { runFolder, pidFile } = serverFiles('redis', dataDir);
    const pid = pidOf('redis', dataDir);
    expect(statSync(runFolder).mode & 0o777).toBe(0o700);
    await server.stop();
    expect([runFolder, pidFile].filter(existsSync)).toEqual([]);
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  it('leads its own process group, where Ctrl-C does not reach it', async () => {
    const dataDir = awkwardDataDir();
    await started(startRedis, dataDir);
    expect(process.kill(-pidOf('redis', dataDir), 0)).toBe(true);
  });

  it('refuses a socket folder that others can open', async () => {
    const dataDir = awkwardDataDir();
    const { runFolder } = serverFiles('redis', dataDir);
    mkdirSync(runFolder);
    chmodSync(runFolder, 0o777);
    onTestFinished(() => rmSync(runFolder, { recursive: true }));
    await expect(started(startRedis, dataDir)).rejects.toThrow('nobody else can open');
  });

  it('stops the orphan of a crash before it starts', async () => {
    const dataDir = awkwardDataDir();
    const orphan = spawn(process.execPath, ['-e', 'process.stdin.resume()']);
    writePidFile(serverFiles('redis', dataDir).pidFile, orphan.pid);
    const exited = once(orphan, 'exit');
    const { url } = await started(startRedis, dataDir);
    expect(await exited).toEqual([null, 'SIGTERM']);
    expect(await runningRedisUrl(dataDir)).toBe(url);
  });

  it('waits longer after each quick death, up to a limit, and afresh after a steady run', () => {
    expect([0, 100, 20_000, 30_000].map((lastMs) => restartDelayMs(lastMs, 500))).toEqual([100, 200, 30_000, 30_000]);
    expect(restartDelayMs(30_000, 3_600_000)).toBe(100);
  });
});
