/** Other tests prove nothing if these tools only seem to break things. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { expect, it, onTestFinished } from 'vitest';
import { startDatabaseProxy } from './database-proxy.mjs';
import { createDatabase, query } from './database.mjs';
import { eventually } from './eventually.mjs';
import { Program } from './program.mjs';
import { startTestRedis } from './redis.mjs';
import { makeScratch } from './scratch.mjs';

const serverUrl = process.env.TEST_DATABASE_URL;

function scratchPath() {
  const scratch = makeScratch();
  onTestFinished(scratch.remove);
  return scratch.path;
}

function programOf(source) {
  const cwd = scratchPath();
  const script = join(cwd, 'script.mjs');
  writeFileSync(script, source);
  return new Program({ name: 'script', script, args: [], env: {}, cwd, isReady: ({ stdout }) => stdout !== '' });
}

it('cuts, black-holes and restores the link to the database', async () => {
  const url = await createDatabase(serverUrl, scratchPath());
  const proxy = await startDatabaseProxy(url);
  onTestFinished(proxy.stop);
  await query(proxy.url, 'CREATE TABLE marks (n INT)');

  const connection = await createConnection(proxy.url);
  proxy.blackHole();
  const insert = connection.query('INSERT INTO marks VALUES (1)');
  await expect(createConnection({ uri: proxy.url, connectTimeout: 100 })).rejects.toThrow('ETIMEDOUT');
  expect(await query(url, 'SELECT n FROM marks')).toEqual([]);
  proxy.restore();
  await insert;

  proxy.cut();
  await expect(connection.query('SELECT 1')).rejects.toThrow();
  await expect(query(proxy.url, 'SELECT 1')).rejects.toThrow();
  proxy.restore();
  expect(await query(proxy.url, 'SELECT n FROM marks')).toEqual([{ n: 1 }]);
});

it('brings Redis back empty at the same address', async () => {
  const redis = await startTestRedis(scratchPath());
  onTestFinished(redis.stop);
  await redis.command('SET', 'a', '1');
  await redis.stop();
  await expect(redis.command('PING')).rejects.toThrow();
  await redis.start();
  expect(await redis.command('DBSIZE')).toBe(0);
});

it('kills, restarts and stops a program, even a paused one', async () => {
  const program = programOf(`
    process.on('SIGTERM', () => process.exit(7));
    setInterval(() => {}, 1000);
    console.log(process.env.WORD ?? 'first');`);
  await program.start();
  expect(await program.kill()).toEqual({ code: null, signal: 'SIGKILL' });
  await program.restart({ WORD: 'second' });
  program.pause();
  expect(await program.stop()).toEqual({ code: 7, signal: null });
  expect(program.log).toBe('first\nsecond\n');
});

it('shows the log of a program that fails to start', async () => {
  await expect(programOf("throw new Error('no such setting')").start()).rejects.toThrow('no such setting');
});

it('leaves nothing behind when the process that ran a test is killed', async () => {
  const helper = (name) => JSON.stringify(new URL(name, import.meta.url).href);
  const source = `
    const { path } = (await import(${helper('scratch.mjs')})).makeScratch();
    const database = await (await import(${helper('database.mjs')})).createDatabase(process.env.TEST_DATABASE_URL, path);
    const redis = await (await import(${helper('redis.mjs')})).startTestRedis(path);
    console.log(JSON.stringify({ path, database, redis: redis.url }));`;
  const owner = spawn(process.execPath, ['--input-type=module', '-e', source], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const { path, database, redis } = JSON.parse(await once(owner.stdout, 'data'));

  owner.kill('SIGKILL');

  await eventually(() => expect(existsSync(path)).toBe(false));
  expect(existsSync(new URL(redis).searchParams.get('path'))).toBe(false);
  await expect(query(database, 'SELECT 1')).rejects.toThrow('Unknown database');
});
