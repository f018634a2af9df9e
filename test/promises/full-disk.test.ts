/** A host on a file system that is really full: a small tmpfs, which any user may mount in a namespace of their own. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BUY } from '../api/samples.js';
import { bodyOf, eventually, useStack } from '../support/index.js';

const DISK_BYTES = 4 * 1024 * 1024;
const mounting = (dir: string, then: string) => [
  '--user',
  '--map-root-user',
  '--mount',
  'sh',
  '-c',
  `mount -t tmpfs -o size=${DISK_BYTES} tmpfs "$0" && ${then}`,
  dir,
];
const canMount = spawnSync('unshare', mounting(tmpdir(), 'true')).status === 0;

describe.runIf(canMount)('a full disk', async () => {
  const stack = canMount && (await useStack());

  /** Moves the host's data folder to a small disk, and returns the way to fill it. */
  async function moveHostToSmallDisk() {
    const mountPoint = join(stack.folder, 'small');
    // The host names its lock after the real path, which leads to this side of the mount.
    mkdirSync(join(mountPoint, 'host'), { recursive: true });
    const holder = spawn('unshare', mounting(mountPoint, 'echo mounted && cat'));
    onTestFinished(() => void holder.stdin.end());
    await once(holder.stdout, 'data');
    const disk = `/proc/${holder.pid}/root${mountPoint}`;
    await stack.host.stop();
    cpSync(join(stack.dataDir, 'host'), join(disk, 'host'), { recursive: true });
    await stack.host.start({ DATA_DIR: disk });
    await stack.ready();
    return {
      fill: () => expect(() => writeFileSync(join(disk, 'junk'), Buffer.alloc(DISK_BYTES))).toThrow('ENOSPC'),
      free: () => rmSync(join(disk, 'junk')),
    };
  }

  it('refuses entries, lets exits out across a kill, is named everywhere, and ends by itself', async () => {
    const disk = await moveHostToSmallDisk();
    const account = await stack.paperAccount();
    const becomes = (expected: object) =>
      eventually(async () => expect(await bodyOf(account.get())).toMatchObject(expected));
    const notices = async () =>
      (await bodyOf(stack.api.get('/v1/notices'))).items.filter(({ kind }) => kind.startsWith('disk'));
    const tickets = [];
    for (let n = 0; n < 12; n++) tickets.push((await bodyOf(account.placeOrder(BUY))).result.order);

    disk.fill();
    const FULL = { status: 'connected', causes: ['disk_full'], detail: expect.stringContaining('disk is full') };
    await becomes(FULL);
    expect((await account.placeOrder(BUY)).body).toMatchObject({
      state: 'not_sent',
      message: expect.stringContaining('disk is full'),
    });
    expect((await stack.api.get('/health/ready').expect(200)).body).toMatchObject({
      status: 'degraded',
      message: expect.stringContaining('disk is full'),
    });
    const doctor = await stack.cli('doctor', '--json').catch((failed) => JSON.parse(failed.stdout));
    expect(doctor.checks).toContainEqual(
      expect.objectContaining({ name: 'Host paper, Journal', outcome: 'failed', detail: FULL.detail }),
    );
    await eventually(async () =>
      expect(await notices()).toMatchObject([{ kind: 'disk_trouble', message: FULL.detail }]),
    );

    const first = await bodyOf(account.close(tickets[0], {}, { key: 'first' }));
    await stack.host.kill();
    await stack.host.start();
    await becomes(FULL);
    await eventually(async () => expect(await bodyOf(account.post('/kill-switch'))).toMatchObject({ flat: true }));
    expect(await account.positions()).toEqual([]);

    disk.free();
    await becomes({ causes: [], detail: null });
    await eventually(async () =>
      expect((await notices()).map(({ kind }) => kind)).toEqual(['disk_back', 'disk_trouble']),
    );
    await stack.host.kill();
    await stack.host.start();
    await becomes({ status: 'connected', causes: [] });
    expect(await account.positions()).toEqual([]);
    expect(readFileSync(join(stack.host.env.DATA_DIR, 'host/journal/journal.log'), 'utf8')).toContain(first.request);
    await bodyOf(account.delete('/kill-switch'));
    expect((await account.placeOrder(BUY)).body).toMatchObject({ state: 'completed' });
  });
});
