import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { connect, FILLED, hold, refused, runHost, tempDir, trading } from '../../../test/host/harness.js';
import { formatPairing, parsePairing } from '../../protocol/pairing.js';
import { hostUrl, reachableAddress } from './address.js';
import { lockFolder } from './folder-lock.js';

describe('pairing', () => {
  it('is plain on loopback, and keeps the secret in files that only their owner can read', async () => {
    const { pairing, dataDir } = await runHost();
    const modeOf = (name) => fs.statSync(join(dataDir, name)).mode & 0o777;

    expect(pairing).toMatchObject({ url: expect.stringMatching(/^ws:\/\/127.0.0.1:\d+$/), fingerprint: null });
    expect(parsePairing(formatPairing(pairing))).toEqual(pairing);
    expect(['.', 'journal', 'identity.json', 'journal/journal.log'].map(modeOf)).toEqual([0o700, 0o700, 0o600, 0o600]);
  });

  it('serves the certificate that it names, and keeps it and the secret across restarts', async () => {
    const plain = await runHost();
    await plain.close();
    const secure = await runHost({ dataDir: plain.dataDir, tls: true });
    await secure.close();
    const host = await runHost({ dataDir: plain.dataDir, tls: true });
    const { socket } = await connect(host, { rejectUnauthorized: false });
    const served = socket._socket.getPeerCertificate().fingerprint256.replaceAll(':', '').toLowerCase();

    expect(served).toBe(secure.pairing.fingerprint);
    expect(host.pairing).toMatchObject({ secret: plain.pairing.secret, fingerprint: served });
  });

  it('uses TLS behind a public name', async () => {
    const { pairing } = await runHost({ publicAddress: 'mt5.example' });
    expect(parsePairing(formatPairing(pairing)).url).toMatch(/^wss:\/\/mt5.example:\d+$/);
  });

  it('names the first outside address for a wildcard bind', () => {
    const interfaces = {
      lo: [{ address: '127.0.0.1', family: 'IPv4', internal: true }],
      eth0: [{ address: '192.0.2.7', family: 'IPv4', internal: false }],
    };
    expect(reachableAddress('0.0.0.0', interfaces)).toBe('192.0.2.7');
    expect(hostUrl(reachableAddress('::1', interfaces), 8401, false)).toBe('ws://[::1]:8401');
  });
});

describe('the data folder', () => {
  it('takes one host, under whatever name', async () => {
    const { dataDir } = await runHost();
    const link = join(tempDir(), 'link');
    fs.symlinkSync(dataDir, link);
    await expect(runHost({ dataDir: link })).rejects.toThrow('Another terminal host');
  });

  it('is released by a host that fails to start', async () => {
    const port = Number(new URL((await runHost()).pairing.url).port);
    const dataDir = tempDir();
    await expect(runHost({ dataDir, port })).rejects.toThrow('EADDRINUSE');
    await expect(runHost({ dataDir })).resolves.toHaveProperty('pairing');
  });

  it.each([...new Set([process.platform, 'darwin'])])(
    'stays with a paused owner, and not a killed one (%s)',
    async (platform) => {
      const dir = tempDir();
      const source = fs.readFileSync(new URL('folder-lock.ts', import.meta.url), 'utf8');
      const script = `${ts.transpile(source, { target: 'es2023', module: 'esnext' })}
      await lockFolder(${JSON.stringify(dir)}, '${platform}');
      console.log('locked');`;
      const owner = spawn(process.execPath, ['--input-type=module', '--eval', script]);
      onTestFinished(() => void owner.kill('SIGKILL'));
      await once(owner.stdout, 'data');

      owner.kill('SIGSTOP');
      await expect(lockFolder(dir, platform)).rejects.toThrow('Another terminal host');
      owner.kill('SIGKILL');
      await once(owner, 'exit');
      const release = await lockFolder(dir, platform);
      await release();
    },
  );
});

describe('closing', () => {
  it('refuses new sends, and answers the one in flight first', async () => {
    const gateway = await trading();
    const terminal = hold('send');
    const out = gateway.send();
    await terminal.reached();
    const closing = gateway.host.close();
    const goodbye = once(gateway.socket, 'close');

    expect(await gateway.send()).toEqual(refused('account_not_connected'));
    terminal.release();
    expect(await out).toMatchObject(FILLED);
    expect((await goodbye)[0]).toBe(1001);
    await closing;
  });

  it('gives up a send that hangs, and leaves no timer behind', async () => {
    vi.useFakeTimers({
      toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
      shouldAdvanceTime: true,
    });
    onTestFinished(() => vi.useRealTimers());
    const gateway = await trading();
    const terminal = hold('send');
    const out = gateway.send();
    await terminal.reached();
    hold('orders');
    const reading = gateway.call('orders').catch((error) => error);
    await gateway.call('ping');
    const closing = Promise.all([gateway.host.close(), once(gateway.socket, 'close')]);
    await gateway.call('ping');
    vi.advanceTimersByTime(10_000);

    expect(await out).toMatchObject({ kind: 'silent' });
    expect(await reading).toBeInstanceOf(Error);
    await closing;
    expect(vi.getTimerCount()).toBe(0);
  });
});
