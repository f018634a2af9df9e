import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  BUY,
  connect,
  FILLED,
  hold,
  OTHER_ACCOUNT,
  refused,
  runHost,
  spyOn,
  tempDir,
  trading,
  until,
} from '../../../test/host/harness.js';

describe('a request is sent once', () => {
  it('answers a repeated id, a repeated key and an inquiry with the first outcome', async () => {
    const gateway = await trading();
    const frame = gateway.frame();
    const sameKey = gateway.frame({ ...BUY, volume: 1 }, { keyHash: frame.keyHash });
    const first = await gateway.call('send', frame);

    expect(first).toMatchObject(FILLED);
    expect(await gateway.call('send', frame)).toEqual(first);
    expect(await gateway.call('send', sameKey)).toEqual(first);
    expect(await gateway.inquire(frame)).toEqual(first);
    expect(await gateway.inquire(sameKey)).toEqual(first);
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('makes repeats from any gateway wait for one that is queued or in flight', async () => {
    const gateway = await trading();
    const other = await connect(gateway.host);
    const terminal = hold('send');
    const frames = [gateway.frame(), gateway.frame()];
    const firsts = frames.map((frame) => gateway.call('send', frame));
    await terminal.reached();
    await gateway.call('ping');

    const repeats = frames.map((frame) =>
      Promise.all([other.call('send', frame), other.send(BUY, { keyHash: frame.keyHash }), other.inquire(frame)]),
    );
    await other.call('ping');
    terminal.release();

    for (const [index, first] of (await Promise.all(firsts)).entries()) {
      expect(first).toMatchObject(FILLED);
      expect(await repeats[index]).toEqual([first, first, first]);
    }
    expect(await gateway.brokerSends()).toBe(2);
  });

  it('keeps the keys of accounts apart, and never matches requests without one', async () => {
    const gateway = await trading();
    await gateway.start({}, OTHER_ACCOUNT);
    for (const keyHash of ['shared', null, null]) await gateway.send(BUY, { keyHash });
    await gateway.send(BUY, { keyHash: 'shared', account: OTHER_ACCOUNT });

    expect(await gateway.brokerSends()).toBe(3);
    expect(await gateway.call('paperState', { account: OTHER_ACCOUNT })).toMatchObject({ sends: 1 });
  });

  it('keeps a refusal for its id, but leaves its key free', async () => {
    const gateway = await connect(await runHost());
    const frame = gateway.frame();
    expect(await gateway.call('send', frame)).toEqual(refused('account_not_connected'));
    await gateway.start();

    expect(await gateway.call('send', frame)).toEqual(refused('account_not_connected'));
    expect(await gateway.inquire(frame)).toEqual(refused('account_not_connected'));
    expect(await gateway.send(BUY, { keyHash: frame.keyHash })).toMatchObject(FILLED);
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('bars an id that is asked about before it arrives', async () => {
    const gateway = await trading();
    const frame = gateway.frame();
    const neverSeen = { kind: 'never_seen', boot: gateway.hello.boot };

    const answers = await Promise.all([gateway.inquire(frame), gateway.call('send', frame), gateway.inquire(frame)]);
    expect(answers).toEqual([neverSeen, refused('withdrawn'), neverSeen]);
    expect(await gateway.brokerSends()).toBe(0);
  });

  it('frees a forgotten id and its key', async () => {
    const gateway = await trading();
    const frame = gateway.frame();
    await gateway.call('send', frame);
    await gateway.call('forget', { requests: [frame.request, 'req_unknown'] });

    expect(await gateway.inquire(frame)).toMatchObject({ kind: 'never_seen' });
    expect(await gateway.send(BUY, { keyHash: frame.keyHash })).toMatchObject(FILLED);
    expect(await gateway.brokerSends()).toBe(2);
  });

  it('does not forget a request that is in flight', async () => {
    const gateway = await trading();
    const terminal = hold('send');
    const frame = gateway.frame();
    const sending = gateway.call('send', frame);
    await terminal.reached();
    await gateway.call('forget', { requests: [frame.request] });
    await gateway.call('abandon', { request: frame.request });

    expect(await sending).toMatchObject({ kind: 'silent' });
    expect(await gateway.inquire(frame)).toMatchObject({ kind: 'silent' });
  });
});

describe('after a restart', () => {
  it('remembers answers, keys, refusals, bars and the epoch, and refuses frames for the last boot', async () => {
    const before = await trading();
    const [sent, late, barred] = [before.frame(), before.frame(BUY, { deadlineMs: 0 }), before.frame()];
    const outcome = await before.call('send', sent);
    await before.call('send', late);
    await before.inquire(barred);
    await before.call('fence', { epoch: 3, graceMs: 0 });
    await before.host.close();

    const gateway = await trading({}, { dataDir: before.host.dataDir });
    expect(gateway.hello.journal).toBe(before.hello.journal);
    expect(await gateway.call('send', sent)).toEqual(outcome);
    expect(await gateway.send(BUY, { keyHash: sent.keyHash, epoch: 3 })).toEqual(outcome);
    expect(await gateway.send(BUY, { request: late.request, epoch: 3 })).toEqual(refused('expired'));
    expect(await gateway.send(BUY, { request: barred.request, epoch: 3 })).toEqual(refused('withdrawn'));
    expect(await gateway.inquire(barred)).toEqual({ kind: 'never_seen', boot: gateway.hello.boot });
    expect(await gateway.send(BUY, { epoch: 2 })).toEqual(refused('kill_switch_engaged'));
    expect(await gateway.send(BUY, { boot: before.hello.boot, epoch: 3 })).toEqual(refused('host_restarted'));
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('calls a send silent if the host died while it was out', async () => {
    const before = await trading();
    const terminal = hold('send');
    const frame = before.frame();
    void before.call('send', frame);
    await terminal.reached();
    const dataDir = tempDir();
    fs.cpSync(join(before.host.dataDir, 'journal'), join(dataDir, 'journal'), { recursive: true });

    const gateway = await trading({}, { dataDir });
    const silent = { kind: 'silent', sent: terminal.spy.mock.calls[0][0] };
    expect(await gateway.inquire(frame)).toEqual(silent);
    expect(await gateway.send(BUY, { keyHash: frame.keyHash })).toEqual(silent);
    expect(await gateway.brokerSends()).toBe(0);
  });

  it('has a new identity if the journal was wiped, and refuses frames for the old one', async () => {
    const before = await trading();
    const frame = before.frame();
    await before.call('send', frame);
    await before.host.close();
    fs.rmSync(join(before.host.dataDir, 'journal'), { recursive: true });

    const gateway = await trading({}, { dataDir: before.host.dataDir });
    expect(gateway.hello.journal).not.toBe(before.hello.journal);
    expect(await gateway.inquire(frame)).toEqual({ kind: 'never_seen', boot: gateway.hello.boot });
    expect(await gateway.send(BUY, { journal: before.hello.journal })).toEqual(refused('host_restarted'));
    expect(await gateway.brokerSends()).toBe(1);
  });
});

describe('the sync before a send', () => {
  function holdSync() {
    const { fdatasync } = fs;
    let finish;
    const spy = spyOn(fs, 'fdatasync').mockImplementationOnce((fd, done) => (finish = () => fdatasync(fd, done)));
    return { spy, reached: () => until(() => finish), release: () => finish() };
  }

  it('comes before order_send, and is the only one that an order pays for', async () => {
    const gateway = await trading();
    const disk = holdSync();
    const sending = gateway.send();
    await disk.reached();
    expect(await gateway.brokerSends()).toBe(0);

    disk.release();
    expect(await sending).toMatchObject(FILLED);
    expect(disk.spy).toHaveBeenCalledTimes(1);
  });

  it('is followed by another look at the deadline', async () => {
    const gateway = await trading();
    const disk = holdSync();
    const frame = gateway.frame();
    const sending = gateway.call('send', frame);
    await disk.reached();
    spyOn(Date, 'now').mockReturnValue(frame.deadlineMs + 1);
    disk.release();

    expect(await sending).toEqual(refused('expired'));
    expect(await gateway.inquire(frame)).toEqual(refused('expired'));
    expect(await gateway.brokerSends()).toBe(0);
  });

  it("keeps to the deadline when the host's clock is set back meanwhile", async () => {
    const gateway = await trading();
    const disk = holdSync();
    const frame = gateway.frame();
    const sending = gateway.call('send', frame);
    await disk.reached();
    spyOn(Date, 'now').mockReturnValue(frame.deadlineMs - 3_600_000);
    spyOn(performance, 'now').mockReturnValue(frame.deadlineUptimeMs + 1);
    disk.release();

    expect(await sending).toEqual(refused('expired'));
    expect(await gateway.brokerSends()).toBe(0);
  });

  it('does not let an entry slip past a fence', async () => {
    const gateway = await trading();
    const disk = holdSync();
    const frame = gateway.frame();
    const sending = gateway.call('send', frame);
    await disk.reached();
    const fencing = gateway.call('fence', { epoch: 1, graceMs: 60_000 });
    await gateway.call('ping');
    disk.release();

    await fencing;
    expect(await sending).toEqual(refused('kill_switch_engaged'));
    expect(await gateway.send(BUY, { keyHash: frame.keyHash, epoch: 1 })).toMatchObject(FILLED);
    expect(await gateway.brokerSends()).toBe(1);
  });
});
