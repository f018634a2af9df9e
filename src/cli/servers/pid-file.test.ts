import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { stopByPidFile, writePidFile } from './pid-file.js';

async function recordedProcess(setUp = '') {
  const folder = mkdtempSync(join(tmpdir(), 'fillgate-pid-'));
  const child = spawn(process.execPath, ['-e', `${setUp}; process.stdin.pipe(process.stdout)`]);
  onTestFinished(() => {
    child.kill('SIGKILL');
    rmSync(folder, { recursive: true });
  });
  const echoes = async () => {
    child.stdin.write('.');
    return String(await once(child.stdout, 'data')) === '.';
  };
  await echoes();
  const path = join(folder, 'server.pid');
  writePidFile(path, child.pid);
  return { path, echoes, exited: once(child, 'exit') };
}

it('asks the process to stop, and removes the file', async () => {
  const { path, exited } = await recordedProcess();
  expect(await stopByPidFile(path, 30_000)).toBe(true);
  expect(await exited).toEqual([null, 'SIGTERM']);
  expect(existsSync(path)).toBe(false);
});

it('kills one that does not listen', async () => {
  const { path, exited } = await recordedProcess("process.on('SIGTERM', () => {})");
  await stopByPidFile(path, 0);
  expect(await exited).toEqual([null, 'SIGKILL']);
});

it('leaves alone a process that has only inherited the pid', async () => {
  const { path, echoes } = await recordedProcess();
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), started: 'earlier' }));
  expect(await stopByPidFile(path, 0)).toBe(false);
  expect(await echoes()).toBe(true);
});

it('does not act on a copied, torn or missing file', async () => {
  const { path, echoes } = await recordedProcess();
  copyFileSync(path, `${path}.copy`);
  writeFileSync(`${path}.torn`, '{"pid":');
  for (const kind of ['copy', 'torn', 'missing']) expect(await stopByPidFile(`${path}.${kind}`, 0)).toBe(false);
  expect(await echoes()).toBe(true);
});
