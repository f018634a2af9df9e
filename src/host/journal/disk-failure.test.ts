import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import pino from 'pino';
import { afterEach, expect, it, onTestFinished, vi } from 'vitest';
import { BLANK_REQUEST } from '../../trading/records.js';
import { Journal } from './journal.js';
import { RESERVE_BYTES } from './reserve.js';

const account = 'acc_a';
const name = (n) => ({ account, request: `req_${n}`, keyHash: `key${n}` });
const silent = (comment) => ({ kind: 'silent', sent: { ...BLANK_REQUEST, comment: String(comment) } });
const failure = (code) => Object.assign(new Error(code), { code });
const { writeSync, fdatasync } = fs;

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

/** A journal on a disk that can be told to fail. */
async function failingDisk() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  const root = fs.mkdtempSync(join(tmpdir(), 'fillgate-journal-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  let boots = 0;
  const disk = {
    /** How many more bytes files may grow by. */
    roomBytes: Infinity,
    isBroken: false,
    dropsNextSync: false,
    dir: join(root, 'first'),
    journal: undefined as Journal,
    open: async () => (disk.journal = await Journal.open(disk.dir, pino({ enabled: false }))),
    /** The next run gets the files as they are now, and nothing that closing would add. */
    async kill() {
      const copy = join(root, String(++boots));
      fs.cpSync(disk.dir, copy, { recursive: true });
      await disk.journal.close();
      disk.dir = copy;
      await disk.open();
    },
    second: () => vi.advanceTimersByTimeAsync(1000),
  };
  vi.spyOn(fs, 'writeSync').mockImplementation((fd, bytes, from, length, offset) => {
    if (typeof offset !== 'number') return writeSync(fd, bytes, from, length);
    if (disk.isBroken) throw failure('EIO');
    const { size } = fs.fstatSync(fd);
    const taken = Math.min(length, size + disk.roomBytes - offset);
    if (taken <= 0) throw failure('ENOSPC');
    disk.roomBytes -= Math.max(0, offset + taken - size);
    return writeSync(fd, bytes, from, taken, offset);
  });
  vi.spyOn(fs, 'fdatasyncSync').mockImplementation(() => undefined);
  vi.spyOn(fs, 'fdatasync').mockImplementation((fd, done) => {
    if (!disk.dropsNextSync) return fdatasync(fd, done);
    disk.dropsNextSync = false;
    // As a kernel may, it loses the end of what it could not write.
    writeSync(fd, Buffer.alloc(20), 0, 20, fs.fstatSync(fd).size - 30);
    done(failure('EIO'));
  });
  await disk.open();
  return disk;
}

it('goes on in the reserve when the disk fills in mid-line, and moves back when there is room', async () => {
  const disk = await failingDisk();
  disk.roomBytes = 5;
  for (const n of [1, 2]) disk.journal.record(name(n), silent(n));
  await disk.journal.sync();
  expect(disk.journal.trouble?.causes).toEqual(['disk_full']);
  expect([disk.journal.admits('entry'), disk.journal.admits('exit')]).toEqual([false, true]);

  await disk.kill();
  expect(disk.journal.trouble?.causes).toEqual(['disk_full']);
  expect(disk.journal.lookUpKey(account, 'key2')).toEqual(silent(2));

  disk.roomBytes = Infinity;
  await disk.second();
  expect(disk.journal.admits('entry')).toBe(true);
  expect(fs.readFileSync(join(disk.dir, 'reserve')).equals(Buffer.alloc(RESERVE_BYTES))).toBe(true);
  await disk.kill();
  expect([1, 2].map((n) => disk.journal.lookUpKey(account, `key${n}`))).toEqual([silent(1), silent(2)]);
});

it('spends none of the reserve on refusals, and admits nothing once it is used up', async () => {
  const disk = await failingDisk();
  disk.roomBytes = 0;
  let sent = 0;
  disk.journal.record(name(sent++), silent(''));
  for (let n = 10_000; n < 20_000; n++) disk.journal.record(name(n), { kind: 'refused', reason: 'journal_unwritable' });
  expect(disk.journal.lookUp(account, 'req_19999')).toMatchObject({ kind: 'refused' });
  while (disk.journal.admits('exit')) disk.journal.record(name(sent++), silent('x'.repeat(10_000)));

  expect(sent).toBeGreaterThan(100);
  expect(disk.journal.trouble?.causes).toEqual(['disk_full', 'journal_unwritable']);
  await expect(disk.journal.sync()).rejects.toThrow('cannot be written');
  disk.roomBytes = Infinity;
  await disk.second();
  await disk.journal.sync();
  expect(disk.journal.trouble).toBeUndefined();
});

it('does not carry a reserve over to a new journal', async () => {
  const disk = await failingDisk();
  disk.roomBytes = 0;
  disk.journal.record(name(1), silent(1));
  disk.roomBytes = Infinity;
  fs.rmSync(join(disk.dir, 'journal.log'));
  await disk.kill();
  expect(disk.journal.lookUp(account, 'req_1')).toBeUndefined();
});

it('keeps every record whose sync succeeded, whatever fails and whenever the host is killed', async () => {
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.constant('record') },
    fc.constantFrom('kill', 'second', 'mend', 'break', 'dropSync'),
    fc.nat(600),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25, size: 'max' }), async (steps) => {
    const disk = await failingDisk();
    const promised = [];
    const act = {
      async record(n) {
        disk.journal.record(name(n), silent(n));
        await disk.journal.sync().then(
          () => promised.push(n),
          () => undefined,
        );
      },
      kill: disk.kill,
      second: disk.second,
      mend: () => Object.assign(disk, { roomBytes: Infinity, isBroken: false }),
      break: () => (disk.isBroken = true),
      dropSync: () => (disk.dropsNextSync = true),
    };
    for (const [n, step] of [...steps, 'kill', 'mend', 'second', 'kill'].entries()) {
      if (typeof step === 'number') disk.roomBytes = step;
      else await act[step](n);
      expect(promised.map((n) => disk.journal.lookUpKey(account, `key${n}`))).toEqual(promised.map(silent));
    }
    expect(disk.journal.trouble).toBeUndefined();
    await disk.journal.close();
  });
  await fc.assert(property, { seed: 13, numRuns: 40 });
}, 60_000);
