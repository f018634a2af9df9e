import { describe, expect, it } from 'vitest';
import {
  BUY,
  closeOf,
  connect,
  FILLED,
  hold,
  openPosition,
  OTHER_ACCOUNT,
  refused,
  runHost,
  spyOn,
  spyOnTerminal,
  trading,
  until,
} from '../../../test/host/harness.js';
import { MAX_QUEUED_SENDS } from './send-queue.js';

describe('the queue', () => {
  it('refuses entries when it is full, and still takes an exit and sends it first', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    const terminal = hold('send');
    const entries = Array.from({ length: MAX_QUEUED_SENDS + 1 }, (_, n) => gateway.send({ ...BUY, comment: `${n}` }));
    await terminal.reached();

    const exit = gateway.send(closeOf(position, { comment: 'exit' }));
    expect(await gateway.send()).toEqual(refused('busy'));
    expect(terminal.spy).toHaveBeenCalledTimes(1);
    terminal.release();

    expect(await exit).toMatchObject(FILLED);
    await Promise.all(entries);
    expect(terminal.spy.mock.calls.slice(0, 4).map(([sent]) => sent.comment)).toEqual(['0', 'exit', '1', '2']);
  });

  it('does not send an entry whose deadline passed while it waited', async () => {
    const gateway = await trading();
    const terminal = hold('send');
    const [first, second] = [gateway.send(), gateway.send()];
    await terminal.reached();
    await gateway.call('ping');
    spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
    terminal.release();

    expect(await first).toMatchObject(FILLED);
    expect(await second).toEqual(refused('expired'));
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('lets another account trade while one hangs', async () => {
    const gateway = await trading();
    await gateway.start({}, OTHER_ACCOUNT);
    const terminal = hold('send');
    void gateway.send();
    await terminal.reached();

    expect(await gateway.send(BUY, { account: OTHER_ACCOUNT })).toMatchObject(FILLED);
  });
});

describe('giving up', () => {
  it('ends a hung send as silent after its time-out, interrupts the terminal and never repeats it', async () => {
    const gateway = await trading();
    const interrupt = spyOnTerminal('interrupt');
    await gateway.fault('hang_executed');
    const frame = gateway.frame(BUY, { timeoutMs: 20 });

    const outcome = await gateway.call('send', frame);
    expect(outcome).toMatchObject({ kind: 'silent', sent: { volume: 0.1 } });
    expect(interrupt).toHaveBeenCalledTimes(1);
    await gateway.untilStatus('connected');
    expect(await gateway.call('send', frame)).toEqual(outcome);
    expect(await gateway.call('positions')).toHaveLength(1);
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('lets an exit through once the hung entry before it is abandoned', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    await gateway.fault('hang_not_executed');
    const frame = gateway.frame();
    const entry = gateway.call('send', frame);
    await until(async () => (await gateway.brokerSends()) === 2);
    const exit = gateway.send(closeOf(position));
    await gateway.call('abandon', { request: frame.request });

    expect(await entry).toMatchObject({ kind: 'silent' });
    expect(await exit).toMatchObject(FILLED);
  });

  it('withdraws a request that is queued or still reading the market', async () => {
    const gateway = await trading();
    const terminal = hold('symbol');
    const frames = [gateway.frame(), gateway.frame()];
    const sending = frames.map((frame) => gateway.call('send', frame));
    await terminal.reached();
    for (const { request } of frames.toReversed()) await gateway.call('abandon', { request });

    expect(await Promise.all(sending)).toEqual([refused('withdrawn'), refused('withdrawn')]);
    terminal.release();
    expect(await gateway.send()).toMatchObject(FILLED);
    expect(await gateway.brokerSends()).toBe(1);
  });

  it('keeps an answer that came before the abandon', async () => {
    const gateway = await trading();
    await gateway.fault('zero_deal');
    const terminal = hold('historyDeals');
    const frame = gateway.frame();
    const sending = gateway.call('send', frame);
    await terminal.reached();
    await gateway.call('abandon', { request: frame.request });
    terminal.release();

    expect(await sending).toMatchObject(FILLED);
  });

  it("takes a driver's throw for silence, and its refusal for a refusal", async () => {
    const gateway = await trading();
    spyOnTerminal('send').mockRejectedValueOnce(new Error('EPIPE')).mockResolvedValueOnce(refused('bad_command'));
    const [thrown, declined] = [gateway.frame(), gateway.frame()];

    expect(await gateway.call('send', thrown)).toMatchObject({ kind: 'silent' });
    expect(await gateway.call('send', declined)).toEqual(refused('bad_command'));
    expect(await gateway.inquire(thrown)).toMatchObject({ kind: 'silent' });
    expect(await gateway.inquire(declined)).toEqual(refused('bad_command'));
  });
});

describe('the kill switch', () => {
  it('refuses queued entries, waits for the one in flight, and lets exits pass', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    const terminal = hold('send');
    const [out, queued] = [gateway.send(), gateway.send()];
    await terminal.reached();

    let fenced = false;
    const fencing = gateway.call('fence', { epoch: 1, graceMs: 60_000 }).then(() => (fenced = true));
    expect(await queued).toEqual(refused('kill_switch_engaged'));
    expect(await gateway.send()).toEqual(refused('kill_switch_engaged'));
    expect(fenced).toBe(false);
    terminal.release();

    await fencing;
    expect(await out).toMatchObject(FILLED);
    expect(await gateway.send(closeOf(position))).toMatchObject(FILLED);
    expect(await gateway.brokerSends()).toBe(3);
  });

  it('counts the grace from when the entry went out', async () => {
    const gateway = await trading();
    const terminal = hold('send');
    const out = gateway.send();
    await terminal.reached();
    spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);

    await gateway.call('fence', { epoch: 1, graceMs: 3_600_000 });
    expect(await out).toMatchObject({ kind: 'silent' });
  });

  it('does not wait for an exit in flight', async () => {
    const gateway = await trading();
    const position = await openPosition(gateway);
    const terminal = hold('send');
    const exit = gateway.send(closeOf(position));
    await terminal.reached();
    await gateway.call('fence', { epoch: 1, graceMs: 0 });
    terminal.release();

    expect(await exit).toMatchObject(FILLED);
  });

  it('holds for an account that was never started, and never goes down', async () => {
    const gateway = await connect(await runHost());
    await gateway.call('fence', { epoch: 2, graceMs: 0 });
    await gateway.call('fence', { epoch: 1, graceMs: 0 });
    expect(await gateway.call('hello')).toMatchObject({ accounts: [] });
    await gateway.start();

    expect(await gateway.send(BUY, { epoch: 1 })).toEqual(refused('kill_switch_engaged'));
  });

  it('is recalled as lifted once the gateway says so, or hands over an entry under it', async () => {
    const gateway = await trading();
    const recalled = async () => (await gateway.call('recall')).map(({ epoch, lifted }) => [epoch, lifted]);
    await gateway.call('fence', { epoch: 2, graceMs: 0 });
    await gateway.call('lift', { epoch: 1 });
    await gateway.send(BUY, { epoch: 1 });
    expect(await recalled()).toEqual([[2, false]]);

    await gateway.send(BUY, { epoch: 2 });
    await gateway.call('fence', { epoch: 2, graceMs: 0 });
    expect(await recalled()).toEqual([[2, true]]);
    await gateway.call('lift', { epoch: 3 });
    expect(await recalled()).toEqual([[3, true]]);
  });

  it('learns a higher epoch from a frame', async () => {
    const gateway = await trading();
    expect(await gateway.send(BUY, { epoch: 5 })).toMatchObject(FILLED);
    expect(await gateway.send(BUY, { epoch: 4 })).toEqual(refused('kill_switch_engaged'));
  });
});
