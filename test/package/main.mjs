/** `npm run test:package [-- git]`: installed outside the checkout, from a tarball or a git URL, Fillgate trades. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { accountClient, apiClient, bodyOf } from '../support/client.mjs';
import { freePort } from '../support/ports.mjs';
import { Program } from '../support/program.mjs';
import { makeScratch } from '../support/scratch.mjs';

const ROOT = join(import.meta.dirname, '../..');
const INSTALL_TIMEOUT_MS = 600_000;

const scratch = makeScratch();
const prefix = join(scratch.path, 'prefix');
const fromGit = process.argv[2] === 'git';
// npm cannot build a git package for a global install (https://github.com/npm/cli/issues/8440).
const [scope, bin, modules] = fromGit
  ? ['--no-global', 'node_modules/.bin', 'node_modules']
  : ['--global', 'bin', 'lib/node_modules'];
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--loglevel=error'], {
    cwd,
    stdio: ['ignore', 'ignore', 'inherit'],
    timeout: INSTALL_TIMEOUT_MS,
  });

function pack() {
  npm(ROOT, 'pack', '--pack-destination', scratch.path);
  return join(
    scratch.path,
    readdirSync(scratch.path).find((name) => name.endsWith('.tgz')),
  );
}

const up = new Program({
  name: 'fillgate up',
  script: join(prefix, bin, 'fillgate'),
  args: ['up'],
  env: { DATA_DIR: join(scratch.path, 'data'), PORT: await freePort() },
  cwd: scratch.path,
  isReady: ({ stderr }) => stderr.includes('Fillgate is up'),
});

try {
  mkdirSync(prefix);
  const source = fromGit ? `git+${pathToFileURL(ROOT)}` : pack();
  npm(scratch.path, 'install', scope, '--prefix', prefix, '--prefer-offline', '--no-audit', source);
  for (const file of ['main.py', 'requirements.txt']) {
    assert(existsSync(join(prefix, modules, 'fillgate/dist/host/mt5/sidecar', file)), `${file} is not shipped`);
  }

  await up.start();
  const { url, api_key, account } = JSON.parse(readFileSync(join(up.env.DATA_DIR, 'welcome.json'), 'utf8'));
  const order = { symbol: 'EURUSD', type: 'buy', volume: 0.1 };
  const client = accountClient(url, api_key, account);
  const { request } = await bodyOf(client.placeOrder(order, { key: 'first' }));
  assert.equal((await client.settled(request)).state, 'completed');
  assert.equal((await bodyOf(apiClient(url).get('/openapi.json'))).info.title, 'Fillgate');
  assert.deepEqual(await up.stop(), { code: 0, signal: null });
  console.log(`Installed from ${process.argv[2] ?? 'a tarball'}, Fillgate filled an order.`);
} finally {
  if (up.running) await up.stop();
  await scratch.remove();
}
