/** The scripts in docker/, run by a real shell against stand-ins for Wine, curl, Xvfb and the host. */
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it, onTestFinished, vi } from 'vitest';

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const until = (check: () => void) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

const REQUIREMENTS = 'dist/host/mt5/sidecar/requirements.txt';
const TEMPLATE = 'data/wine/drive_c/mt5/terminal64.exe';
const HOST = `
  const fs = require('node:fs');
  const note = (line) => fs.appendFileSync(process.env.STAGE + '/calls', line + '\\n');
  fs.writeFileSync(process.env.STAGE + '/env.json', JSON.stringify(process.env));
  process.on('SIGTERM', () => (note('fillgate stopped'), process.exit()));
  note('fillgate ' + process.argv.slice(2).join(' '));
  if (process.env.STAY) setInterval(() => {}, 1000);
  else process.exitCode = Number(process.env.EXIT_CODE ?? 0);
`;

function makeStage() {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'fillgate docker ')));
  onTestFinished(() => fs.rmSync(root, { recursive: true, force: true }));
  const path = (name: string) => join(root, name);
  const read = (name: string) => fs.readFileSync(path(name), 'utf8');
  const write = (name: string, text: string) => {
    fs.mkdirSync(dirname(path(name)), { recursive: true });
    fs.writeFileSync(path(name), text);
  };
  return { root, path, read, write };
}

function makeWineHost() {
  const stage = makeStage();
  const { root, path, read, write } = stage;
  fs.cpSync(source('../../docker/wine'), path('docker/wine'), { recursive: true });
  write('dist/cli/main.js', HOST);
  write(REQUIREMENTS, 'MetaTrader5==1\n');
  fs.mkdirSync(path('bin'));
  for (const name of ['wine', 'wineserver', 'curl', 'Xvfb', 'xauth'])
    fs.symlinkSync(source('stand-ins.sh'), path(`bin/${name}`));

  // The stand-in for curl writes the URL as the file, so that is what the checksum must match.
  const script = read('docker/wine/install.sh');
  const checksum = createHash('sha256').update(`${/^PYTHON_URL=(.*)/m.exec(script)?.[1]}\n`);
  write('docker/wine/install.sh', script.replace(/(?<=^PYTHON_SHA256=).*/m, checksum.digest('hex')));

  const calls = () => read('calls').trim().split('\n');
  const start = (env: Record<string, string> = {}) => {
    write('calls', '');
    const PATH = [path('bin'), dirname(process.execPath), process.env.PATH].join(':');
    const child = spawn(path('docker/wine/entry.sh'), {
      env: { PATH, STAGE: root, DATA_DIR: path('data'), MT5_INSTALLERS: path('installers'), ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let said = '';
    child.stderr.on('data', (chunk) => (said += chunk));
    // Every stand-in shares the pipe, so it closes only when none is left running.
    const ended = once(child, 'close').then(([code]) => ({ code, said }));
    onTestFinished(async () => {
      child.kill();
      await ended;
    });
    return { child, ended };
  };
  const run = (env?: Record<string, string>) => start(env).ended;
  const startHost = async () => {
    const started = start({ STAY: '1' });
    await until(() => expect(calls()).toContain('fillgate host'));
    return started;
  };
  const installs = () => calls().flatMap((call) => /wineboot|\/quiet|pip|\/auto/.exec(call.replaceAll(root, '')) ?? []);
  return { ...stage, calls, start, run, startHost, installs };
}

// The scripts use GNU timeout and flock, as Debian has them.
describe.runIf(process.platform === 'linux')("the Wine host's entry script", () => {
  it('installs everything at the first start, and nothing at the second', async () => {
    const { run, installs, calls, read, path } = makeWineHost();
    expect(await run({ HOST_BIND: '0.0.0.0', HOST_ADDRESS: 'host' })).toMatchObject({ code: 0 });
    expect(installs()).toEqual(['wineboot', '/quiet', 'pip', '/auto']);
    const env = JSON.parse(read('env.json'));
    expect(env).toMatchObject({ MT5_WINE: 'wine', WINEARCH: 'win64', HOST_BIND: '0.0.0.0', HOST_ADDRESS: 'host' });
    expect(join(env.MT5_TEMPLATE, 'terminal64.exe')).toBe(path(TEMPLATE));
    expect(read(TEMPLATE)).toContain('mt5setup.exe');
    expect(fs.existsSync(env.MT5_PYTHON)).toBe(true);

    expect(await run()).toMatchObject({ code: 0 });
    expect(calls().filter((call) => /^(wine|curl|fillgate) /.test(call))).toEqual(['fillgate host']);
  });

  it.each([
    ['display', 'Xvfb did not start', ['wineboot', '/quiet', 'pip', '/auto']],
    ['checksum', 'expected checksum', ['/quiet', 'pip', '/auto']],
    ['pip', 'pip could not install', ['pip', '/auto']],
    ['download', 'could not be downloaded', ['/auto']],
  ])('stops at a fault in %s, and goes on from there at the next start', async (FAULT, message, remaining) => {
    const { run, installs, calls } = makeWineHost();
    expect(await run({ FAULT })).toEqual({ code: 1, said: expect.stringContaining(message) });
    expect(calls()).not.toContain('fillgate host');
    expect(await run()).toMatchObject({ code: 0 });
    expect(installs()).toEqual(remaining);
  });

  it("turns Wine's crash dialog off, also in a prefix that has everything else", async () => {
    const { run, calls, path } = makeWineHost();
    const turnsItOff = expect.stringMatching(/^wine reg add .*WineDbg \/v ShowCrashDialog \/t REG_DWORD \/d 0 /);
    await run();
    expect(calls()).toContainEqual(turnsItOff);
    fs.rmSync(path('data/wine/installed/crash-dialog'));
    await run();
    expect(calls().filter((call) => call.startsWith('wine '))).toEqual([turnsItOff]);
  });

  it('gives up on an installer that hangs, and keeps nothing of what it wrote', async () => {
    const { run, path } = makeWineHost();
    await run({ FAULT: 'download' });
    const hung = await run({ FAULT: 'hang', MT5_INSTALL_TIMEOUT_S: '1' });
    expect(hung).toEqual({ code: 1, said: expect.stringContaining('Gave up after 1 s') });
    expect(fs.existsSync(path(TEMPLATE))).toBe(false);

    const broken = await run({ MT5_INSTALLER_URL: 'https://broker.example/broken.exe' });
    expect(broken).toEqual({ code: 1, said: expect.stringContaining('did not finish') });
  });

  it('installs again only what has changed', async () => {
    const { run, installs, read, write } = makeWineHost();
    await run();
    write(REQUIREMENTS, 'MetaTrader5==2\n');
    await run();
    expect(installs()).toEqual(['pip']);
    await run({ MT5_INSTALLER_URL: 'https://broker.example/setup.exe', FAULT: 'ignores-path' });
    expect(installs()).toEqual(['/auto']);
    expect(read(TEMPLATE)).toContain('broker.example');
  });

  it("makes a template of each broker's installer, and runs the host even if one fails", async () => {
    const { run, installs, calls, read, write, path } = makeWineHost();
    write('installers/bad.exe', 'broken');
    write('installers/good.exe', 'from the broker');
    expect(await run()).toEqual({ code: 0, said: expect.stringContaining('bad.exe could not be installed') });
    expect(calls()).toContain('fillgate host');
    expect(fs.readdirSync(path('data/wine/drive_c/mt5-brokers'))).toEqual(['good']);
    expect(read('data/wine/drive_c/mt5-brokers/good/terminal64.exe')).toBe('from the broker');
    await run();
    expect(installs()).toEqual(['/auto']);
  });

  it('on SIGTERM, stops the host before Wine', async () => {
    const { startHost, calls } = makeWineHost();
    const { child, ended } = await startHost();
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ code: 0 });
    expect(calls().slice(-3)).toEqual(['fillgate stopped', 'wineserver -k', 'wineserver -w']);
  });

  it('stops on SIGTERM in the middle of an installation', async () => {
    const { start, installs, calls } = makeWineHost();
    const { child, ended } = start({ FAULT: 'hang' });
    await until(() => expect(installs()).toContain('/auto'));
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ code: 0 });
    expect(calls()).not.toContain('fillgate host');
  });

  it("ends with the host's exit code", async () => {
    expect(await makeWineHost().run({ EXIT_CODE: '3' })).toMatchObject({ code: 3 });
  });

  it('ends when the display does, so that it is restarted', async () => {
    const { startHost, read, calls } = makeWineHost();
    const { ended } = await startHost();
    process.kill(Number(read('display.pid')));
    expect(await ended).toEqual({ code: 1, said: expect.stringContaining('Xvfb ended') });
    expect(calls()).toContain('fillgate stopped');
  });

  it("refuses a second start, and leaves the first one's terminals alone", async () => {
    const { startHost, run, read } = makeWineHost();
    await startHost();
    expect(await run()).toEqual({ code: 1, said: expect.stringContaining('Another Wine host') });
    expect(read('calls')).toBe('');
  });
});

describe('init.sh', () => {
  function makeInit() {
    const stage = makeStage();
    fs.copyFileSync(source('../../docker/init.sh'), stage.path('init.sh'));
    return { ...stage, init: (domain: string) => spawnSync(stage.path('init.sh'), [domain], { encoding: 'utf8' }) };
  }

  it('writes every variable that compose requires, privately and only once', () => {
    const { init, read, path } = makeInit();
    const { status, stdout } = init('trade.example.com');
    expect(status).toBe(0);
    const written = read('.env');
    const required = fs.readFileSync(source('../../docker/compose.yaml'), 'utf8').match(/(?<=\$\{)\w+(?=:\?)/g);
    expect(new Set(written.match(/^\w+(?==.)/gm))).toEqual(new Set(required));
    expect(new Set(written.match(/=[0-9a-f]{64}$/gm)).size).toBe(4);
    expect(stdout).not.toMatch(/[0-9a-f]{64}/);
    expect(fs.statSync(path('.env')).mode & 0o777).toBe(0o600);

    expect(init('other.example.com').status).toBe(1);
    expect(read('.env')).toBe(written);
  });

  it.each(['', '--help', 'https://trade.example.com', 'trade.example.com:8443'])('refuses "%s"', (domain) => {
    const { init, path } = makeInit();
    expect(init(domain)).toMatchObject({ status: 2, stderr: expect.stringContaining('Usage') });
    expect(fs.existsSync(path('.env'))).toBe(false);
  });
});
