import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { BLANK_REQUEST } from '../../trading/records.js';
import { Journal } from './journal.js';
import { encodeRecord } from './records.js';

const account = 'acc_a';
const name = (n, keyHash = `key${n}`) => ({ account, request: `req_${n}`, keyHash });
const silent = (comment = '') => ({ kind: 'silent', sent: { ...BLANK_REQUEST, comment } });

let dir;
let path;
let journal;

async function reopen() {
  await journal?.close();
  journal = undefined;
  journal = await Journal.open(dir, pino({ enabled: false }));
}

beforeEach(async () => {
  dir = fs.mkdtempSync(join(tmpdir(), 'fillgate-journal-'));
  path = join(dir, 'journal.log');
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  await reopen();
});

afterEach(async () => {
  vi.restoreAllMocks();
  await journal?.close();
});

describe('reading the file', () => {
  it('understands version 1 as it was released', async () => {
    vi.spyOn(Date, 'now').mockReturnValue(2000);
    fs.copyFileSync(new URL('../../../test/host/journal-v1.txt', import.meta.url), path);
    await reopen();

    expect(journal.id).toBe('released');
    expect(journal.epoch(account)).toBe(2);
    expect(journal.lookUpKey(account, 'key1')).toMatchObject({ kind: 'answered', result: { retcode: 10009 } });
    expect([2, 3, 4, 5].map((n) => journal.lookUp(account, `req_${n}`))).toMatchObject([
      { kind: 'silent', before: { volume: 0.1 } },
      { kind: 'refused', reason: 'expired' },
      'barred',
      undefined,
    ]);
  });

  it('drops a last line wherever it was torn, and carries on after it', async () => {
    journal.record(name(1), silent('é'));
    const whole = fs.readFileSync(path);
    const line = encodeRecord({ type: 'bar', account, request: 'req_2', atMs: Date.now() });

    for (const tail of [1, 9, 30, -1].map((end) => line.subarray(0, end)).concat(Buffer.alloc(500))) {
      fs.writeFileSync(path, Buffer.concat([whole, tail]));
      await reopen();
      journal.bar(account, 'req_3');
      await reopen();
      expect([1, 2, 3].map((n) => journal.lookUp(account, `req_${n}`))).toEqual([silent('é'), undefined, 'barred']);
    }
  });

  it.each([
    ['a changed byte', (text) => text.replace('req_1', 'req_7'), 'damaged at line 2'],
    ['a missing header', (text) => text.slice(text.indexOf('\n') + 1), 'damaged at line 1'],
    ['an empty file', () => '', 'damaged at line 1'],
    ['a later version', () => encodeRecord({ type: 'journal', version: 2, id: 'x' }), 'Upgrade the host'],
    ['an unknown record', (text) => text + encodeRecord({ type: 'novel', account }), 'Upgrade the host'],
  ])('refuses %s, and leaves the file alone', async (_, damage, message) => {
    for (const n of [1, 2]) journal.record(name(n), silent());
    const damaged = String(damage(fs.readFileSync(path, 'utf8')));
    fs.writeFileSync(path, damaged);

    await expect(reopen()).rejects.toThrow(message);
    expect(fs.readFileSync(path, 'utf8')).toBe(damaged);
  });
});

describe('syncing', () => {
  it('shares one sync among those who wait together, but not with a record written after it began', async () => {
    const { fdatasync } = fs;
    const finish = [];
    const spy = vi.spyOn(fs, 'fdatasync').mockImplementationOnce((fd, done) => finish.push(() => fdatasync(fd, done)));
    const write = (n) => {
      journal.record(name(n), silent());
      return journal.sync();
    };
    const early = [1, 2].map(write);
    await vi.waitUntil(() => finish.length);
    const late = [3, 4, 5].map(write);
    finish[0]();

    await Promise.all([...early, ...late]);
    await journal.sync();
    expect(spy).toHaveBeenCalledTimes(2);
  });
});

describe('letting go', () => {
  it('frees a key for good when the request that last used it is forgotten', async () => {
    journal.record(name(1), silent());
    journal.recordRepeat(name(2, 'key1'), silent());
    journal.forget(account, ['req_2']);
    await reopen();
    await reopen();

    expect(journal.lookUpKey(account, 'key1')).toBeUndefined();
    expect(journal.lookUp(account, 'req_1')).toEqual(silent());
  });

  it('drops requests after 90 days, but never an epoch or its identity', async () => {
    const { id } = journal;
    const day = (days) => vi.spyOn(Date, 'now').mockReturnValue(days * 86_400_000);
    day(0);
    journal.record(name(1), silent());
    journal.raiseEpoch(account, 4);
    day(2);
    journal.record(name(2), silent());
    day(91);
    await reopen();
    await reopen();

    expect(fs.readFileSync(path, 'utf8')).not.toContain('req_1');
    expect([journal.id, journal.epoch(account), journal.lookUpKey(account, 'key2')]).toEqual([id, 4, silent()]);
  });

  it('keeps nothing of an account whose last request has expired', async () => {
    const now = vi.spyOn(Date, 'now').mockReturnValue(0);
    journal.record(name(1), silent());
    journal.raiseEpoch('acc_b', 1);
    now.mockReturnValue(91 * 86_400_000);
    await reopen();

    expect(journal.accountIds()).toEqual(['acc_b']);
  });

  it('compacts a file that is mostly dead, and loses nothing written meanwhile', async () => {
    const numbers = Array.from({ length: 4000 }, (_, n) => n);
    for (const n of numbers) journal.record(name(n), silent(`${n}`));
    const { ino, size } = fs.statSync(path);
    journal.forget(
      account,
      numbers.slice(600).map((n) => `req_${n}`),
    );

    const kept = numbers.slice(0, 600);
    for (let n = 5000; fs.statSync(path).ino === ino; n++) {
      journal.record(name(n), silent(`${n}`));
      kept.push(n);
      await journal.sync();
    }
    journal.record(name(9999), silent('9999'));
    kept.push(9999);

    const outcomes = () => kept.map((n) => journal.lookUpKey(account, `key${n}`).sent.comment);
    expect(fs.statSync(path).size).toBeLessThan(size);
    expect(outcomes()).toEqual(kept.map(String));
    await reopen();
    expect(outcomes()).toEqual(kept.map(String));
    expect(journal.lookUp(account, 'req_600')).toBeUndefined();
  });

  it('carries on with the old file when it cannot be replaced', async () => {
    for (const comment of ['first', 'second']) journal.record(name(1), silent(comment));
    vi.spyOn(fs, 'renameSync').mockImplementationOnce(() => {
      throw new Error('EPERM');
    });
    await reopen();
    journal.record(name(2), silent());
    await journal.sync();

    expect([1, 2].map((n) => journal.lookUp(account, `req_${n}`))).toEqual([silent('second'), silent()]);
    expect(fs.readdirSync(dir)).toEqual(['journal.log', 'reserve']);
  });
});
